#include "scan/learn/payload.h"

#include <inttypes.h>

#include "fatbin/cubin.h"
#include "fatbin/ptx.h"
#include "scan/cache/cache.h"
#include "scan/learn/second_pass.h"

#define LARGEST_HEADER MIB

struct failure {
	const struct entry *entry; // or NULL
	struct error error;
};

struct run {
	struct scan *scan;
	const index_list *indexes;
	payload_step *step;
	void *context;
	struct payloads *workers;
	struct failure **failures; // by position
	bool has_missed;	   // so it is void
};

static struct source source_from(const struct payloads *payloads, const struct entry *entry,
				 uint64_t offset)
{
	const struct container *container = container_of(payloads->file, entry);
	if (container_is_made_up(container))
		return source_slice(&payloads->store, entry->kept_at, entry->stored_bytes);
	struct source whole = source_slice(&payloads->store, container->kept_at, container->size);
	return source_slice(&whole, offset - container->offset, UINT64_MAX);
}

bool payloads_decode_front(struct payloads *payloads, const struct entry *entry, uint64_t wanted,
			   struct bytes *decoded, struct error *error)
{
	struct source payload = source_from(payloads, entry, entry->payload_offset);
	payloads->blamed = entry;
	return decoder_read(&payloads->decoder, entry, &payload, wanted, decoded, error);
}

bool payloads_decode(struct payloads *payloads, const struct entry *entry, struct bytes *decoded,
		     struct error *error)
{
	return payloads_decode_front(payloads, entry, UINT64_MAX, decoded, error);
}

// A cubin that is not compressed on its own is stored with up to 7 zeros that no size tells apart.
// One that does not parse is left as it is.
static bool drop_padding(struct bytes *payload, struct error *error)
{
	AUTO_ELF_IMAGE cubin = {0};
	struct error ignored;
	if (!cubin_open(*payload, &cubin, &ignored))
		return !memory_ran_out() || fail_memory(error);
	struct bytes tail = bytes_from(*payload, cubin_extent(&cubin));
	if (tail.size < 8 && bytes_leading_zeros(tail) == tail.size)
		payload->size -= tail.size;
	return true;
}

bool payloads_contents(struct payloads *payloads, const struct entry *entry, struct bytes *contents,
		       struct error *error)
{
	if (!payloads_decode(payloads, entry, contents, error))
		return false;
	if (kind_is_ptx_text(entry->target.kind))
		*contents = ptx_text(*contents);
	else if (entry->target.kind == KIND_CUBIN && entry->header_bytes &&
		 (entry->codec == CODEC_NONE || entry->group_bytes))
		return drop_padding(contents, error);
	return true;
}

bool payloads_header(struct payloads *payloads, const struct entry *entry, struct buffer *into,
		     struct error *error)
{
	struct source header = source_from(payloads, entry, entry->offset);
	payloads->blamed = entry;
	return source_load(&header, 0, MIN(entry->header_bytes, LARGEST_HEADER), into, error);
}

bool payloads_stored(struct payloads *payloads, const struct entry *entry, struct buffer *into,
		     struct error *error)
{
	struct source payload = source_from(payloads, entry, entry->payload_offset);
	payloads->blamed = entry;
	return source_load(&payload, 0,
			   entry->packed_bytes ? entry->packed_bytes : entry->stored_bytes, into,
			   error);
}

bool payloads_container(struct payloads *payloads, const struct container *container,
			struct buffer *into, struct error *error)
{
	if (!source_load(&payloads->store, container->kept_at, container->size, into, error))
		return false;
	// The driver is given no length: it reads as far as the header says.
	uint64_t claimed = saturating_add(CONTAINER_HEADER_BYTES, bytes_u64(buffer_view(into), 8));
	return claimed == into->size ||
	       fail_damaged(error, container->offset, "the container is not whole");
}

void payloads_wait_turn(struct payloads *payloads)
{
	if (payloads->turns && !payloads->has_turn)
		turns_wait(payloads->turns, payloads->position);
	payloads->has_turn = true;
}

static void run_step(void *context, size_t position, unsigned worker)
{
	struct run *run = context;
	struct payloads *payloads = &run->workers[worker];
	struct error error;
	payloads->position = position;
	payloads->has_turn = false;
	payloads->blamed = NULL;

	if (!run->step(run->context, payloads, run->indexes->items[position], &error) &&
	    (run->failures[position] = memory_array(1, sizeof(struct failure))))
		*run->failures[position] = (struct failure){payloads->blamed, error};
	if (payloads->turns) {
		payloads_wait_turn(payloads);
		turns_pass(payloads->turns);
	}
	progress_add(run->scan->reading.progress, 1);
}

static void record_failure(struct host_file *file, struct failure *failure)
{
	const struct entry *entry = failure->entry;
	if (entry) {
		file->entries.items[entry_index(file, entry)].broken = true;
		error_set(&failure->error, failure->error.kind, entry->offset,
			  "%s in container %" PRIu32 ": %s", target_name(entry->target).text,
			  entry->container + 1, failure->error.message);
	}
	host_file_add_problem(file, &failure->error,
			      entry ? container_of(file, entry)->section : "");
}

static bool open_origin(const struct host_file *file, struct open_store *opened,
			struct error *error)
{
	if (file->origin)
		return store_open(&file->origin->store, opened, error);
	return fail(error, ERROR_UNSUPPORTED, NO_OFFSET, "%s",
		    host_file_is_saved(file) ? "a snapshot holds no code; name the build itself"
					     : "its code could not be kept for decoding");
}

static void run_steps(struct run *run, struct host_file *file, struct source store,
		      enum payload_order order)
{
	size_t count = run->indexes->count;
	unsigned threads = order == ONE_BY_ONE || file->origin->store.is_remote
				   ? 1
				   : run->scan->reading.threads;
	AUTO_FREE struct payloads *workers = memory_array(threads, sizeof(*workers));
	AUTO_FREE struct failure **failures = memory_array(count, sizeof(struct failure *));
	struct turns turns = TURNS_INIT;
	if (!workers || !failures)
		return;
	for (unsigned i = 0; i < threads; i++) {
		workers[i] = (struct payloads){
			.file = file,
			.worker = i,
			.store = store,
			.rereader = {.member = &file->origin->member, .store = store},
			.turns = order == TAKING_TURNS ? &turns : NULL};
		if (file->origin->member.packed_bytes || file->origin->glimpsed)
			workers[i].store = rereader_source(&workers[i].rereader);
	}
	run->workers = workers;
	run->failures = failures;
	progress_begin(run->scan->reading.progress, "decoding", count);
	parallel_for(count, threads, run_step, run);

	for (unsigned i = 0; i < threads; i++) {
		run->has_missed |= workers[i].rereader.has_missed;
		decoder_release(&workers[i].decoder);
		rereader_release(&workers[i].rereader);
	}
	for (size_t i = 0; i < count; i++) {
		if (failures[i] && !run->has_missed)
			record_failure(file, failures[i]);
		free(failures[i]);
	}
}

bool payloads_run(struct scan *scan, const struct host_file *shown, const index_list *indexes,
		  enum payload_order order, payload_step *step, void *context)
{
	struct host_file *file = scan_file(scan, shown);
	AUTO_OPEN_STORE opened = {0};
	struct error error;
	if (!indexes->count)
		return true;
	if (file->is_out_of_reach)
		return false;
	if (!file->origin)
		cache_revive(scan, file);
	if (open_origin(file, &opened, &error)) {
		struct run run = {
			.scan = scan, .indexes = indexes, .step = step, .context = context};
		run_steps(&run, file, opened.source, order);
		bool is_unchanged = store_check_unchanged(&opened, &error);
		if (is_unchanged && run.has_missed)
			second_pass(scan, file);
		if (is_unchanged)
			return !run.has_missed ||
			       payloads_run(scan, file, indexes, order, step, context);
	}
	file->is_out_of_reach = true;
	host_file_add_problem(file, &error, NULL);
	return false;
}
