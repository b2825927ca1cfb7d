#include "fatbin/finder.h"

#include <inttypes.h>

#include "fatbin/glimpse.h"

#define LARGEST_GROUP_HEADER (16 * MIB)
#define HEADER_READ 256	       // enough for a container's header and the entry after it
#define SHARED_READ (16 * KIB) // costs about as much as three short ones
#define SMALL_ENTRY (5 * KIB)
#define MOST_FAULTS 1000

struct finder {
	struct reader *input;
	const struct limits *limits;
	struct spool *keep;
	struct found_code *code;
	struct found_container current;
	struct needles needles; // the signs of embedded code, and a container's magic
	size_t signs;
	uint64_t last_entry_bytes;
	struct glimpse glimpse;
};

static void note_fault(struct finder *finder, const struct error *error)
{
	struct found_code *code = finder->code;
	finder->current.faulty = true;
	// Chance magics, which have no entry, must not crowd out the rest.
	if (code->faults.count < (finder->current.plausible ? 2 * MOST_FAULTS : MOST_FAULTS))
		vector_add(&code->faults, (struct found_fault){code->containers.count, *error});
}

static bool pass(struct finder *finder, uint64_t count)
{
	if (!finder->keep)
		return reader_skip(finder->input, count) == count;
	for (struct bytes next; (next = reader_next(finder->input, count)).size; count -= next.size)
		if (!finder->code->keeping.kind)
			spool_append(finder->keep, next, &finder->code->keeping);
	return !count;
}

// One that is over the limit will never be decoded, so it needs no copy.
static bool pass_entry(struct finder *finder, uint64_t size)
{
	if (!finder->keep || size <= saturating_add(finder->limits->entry_bytes, MIB))
		return pass(finder, size);
	uint64_t end = saturating_add(finder->input->offset, size);
	pass(finder, MIB); // with its header
	uint64_t skipped = reader_skip(finder->input, end - finder->input->offset);
	if (!finder->code->keeping.kind)
		spool_skip(finder->keep, skipped, &finder->code->keeping);
	return finder->input->offset == end;
}

bool entry_check_limit(struct entry *entry, const struct limits *limits, struct error *error)
{
	uint64_t size = MAX(entry->decoded_bytes, entry->group_bytes);
	if (size <= limits->entry_bytes && entry->packed_bytes <= limits->entry_bytes + KIB * 64)
		return true;
	entry->broken = true;
	return fail_curable(error, REMEDY_RAISE_ENTRY_SIZE, ERROR_LIMIT, entry->offset,
			    "the entry claims %" PRIu64 " bytes, over the limit of %" PRIu64,
			    MAX(size, entry->packed_bytes), limits->entry_bytes);
}

// A fault here spoils one entry; its sizes still lead to the next.
static void record_entry(struct finder *finder, const struct entry_header *header)
{
	entry_list *entries = &finder->code->entries;
	struct entry entry;
	struct error error;
	bool sound = entry_from_header(header, finder->input->offset, &entry, &error);
	sound = entry_check_limit(&entry, finder->limits, &error) && sound;

	if (sound && header->kind == KIND_GROUP) {
		size_t size = MIN(header->header_bytes, LARGEST_GROUP_HEADER);
		struct bytes whole = bytes_slice(reader_peek(finder->input, size, 0), 0, size);
		// A header that could not be read is reported as a cut or as a failed read.
		if (whole.size < size || entry_group_expand(&entry, whole, entries, &error))
			return;
		// What is left is listed as an entry of unknown kind, which has its own warning.
		sound = error.kind == ERROR_UNSUPPORTED;
	}
	if (!sound)
		note_fault(finder, &error);
	vector_add(entries, entry);
}

static bool take_mark(struct finder *finder, const struct entry_header *header)
{
	if (header->kind != KIND_PRUNING_MARK ||
	    finder->input->offset != finder->current.offset + CONTAINER_HEADER_BYTES)
		return false;
	struct bytes whole = reader_peek(finder->input, LONGEST_PRUNING_MARK, 0);
	struct bytes text =
		bytes_until(bytes_slice(whole, header->header_bytes, header->stored_bytes), '\0');
	return finder->current.is_mark = pruning_decode(text, &finder->code->pruning);
}

// Neighbouring entries are much alike, so after a small one the next headers are near.
static size_t header_read_size(const struct finder *finder, uint64_t left)
{
	if (finder->last_entry_bytes < SMALL_ENTRY)
		return SHARED_READ;
	return left < SMALL_ENTRY ? (size_t)left + HEADER_READ : HEADER_READ;
}

static bool read_entry(struct finder *finder, uint64_t left, struct error *error)
{
	uint64_t at = finder->input->offset;
	struct bytes next =
		reader_peek(finder->input, ENTRY_HEADER_BYTES, header_read_size(finder, left));
	struct entry_header header = entry_header_read(next);
	if (next.size < ENTRY_HEADER_BYTES)
		return fail_damaged(error, at, "cut short in an entry's header");
	if (header.header_bytes < ENTRY_HEADER_BYTES || bytes_starts_with(next, CONTAINER_MAGIC))
		return fail_damaged(error, at,
				    "no valid entry, with %" PRIu64 " bytes of the container to go",
				    left);
	finder->current.plausible |= header.version == ENTRY_VERSION;
	if (!finder->current.plausible)
		return fail(error, ERROR_UNSUPPORTED, at, "an entry of unknown version %#x",
			    header.version);
	uint64_t size = saturating_add(header.header_bytes, header.stored_bytes);
	if (size > left)
		return fail_damaged(error, at,
				    "the entry claims %" PRIu64 " bytes, %" PRIu64
				    " remain in its container",
				    size, left);

	struct found_code *code = finder->code;
	finder->last_entry_bytes = size;
	size_t entries_before = code->entries.count;
	if (!take_mark(finder, &header))
		record_entry(finder, &header);
	if (code->entries.count > entries_before)
		glimpse_entry(&finder->glimpse, finder->input, vector_last(&code->entries));
	if (pass_entry(finder, size))
		return true;
	code->entries.count = entries_before;
	return fail_damaged(error, at,
			    "cut short: the entry claims %" PRIu64 " bytes, %" PRIu64 " remain",
			    size, finder->input->offset - at);
}

static void read_container(struct finder *finder)
{
	struct reader *input = finder->input;
	struct found_code *code = finder->code;
	struct found_container *container = &finder->current;
	*container = (struct found_container){.offset = input->offset,
					      .kept_at = finder->keep ? finder->keep->size : 0,
					      .first_entry = code->entries.count};
	uint64_t size = bytes_u64(
		reader_peek(input, CONTAINER_HEADER_BYTES, header_read_size(finder, UINT64_MAX)),
		8);
	struct error error;
	bool sound = pass(finder, CONTAINER_HEADER_BYTES) ||
		     fail_damaged(&error, container->offset, "cut short in a container's header");

	uint64_t end = saturating_add(input->offset, size);
	glimpse_begin(&finder->glimpse, input, end);
	while (sound && input->offset < end)
		sound = read_entry(finder, end - input->offset, &error);
	if (!sound)
		note_fault(finder, &error);
	glimpse_end(&finder->glimpse, input);
	container->size = input->offset - container->offset;
	container->entry_count = code->entries.count - container->first_entry;
	vector_add(&code->containers, *container);
	if (code->embedded && container->plausible)
		code->embedded->file_has_container = true;
}

static void widen_junk(struct found_junk *junk, uint64_t offset, struct bytes passed)
{
	size_t zeros_after = bytes_trailing_zeros(passed);
	if (zeros_after == passed.size)
		return;
	if (!junk->to)
		junk->from = offset + bytes_leading_zeros(passed);
	junk->to = offset + passed.size - zeros_after;
}

// Stops at the next container, and says whether there is one.
static bool search(struct finder *finder, uint64_t until, struct found_junk *junk)
{
	struct reader *input = finder->input;
	size_t overlap = finder->needles.longest - 1;
	// Containers mostly touch, so reading starts small.
	for (size_t ahead = header_read_size(finder, UINT64_MAX); input->offset < until;
	     ahead = MIN(ahead * 8, READER_CHUNK)) {
		uint64_t span = saturating_add(until - input->offset, overlap);
		struct bytes next = reader_peek(input, overlap + 1, (size_t)MIN(ahead, span));
		next = bytes_slice(next, 0, span);
		if (!next.size)
			return false;
		size_t which = 0;
		size_t hit = needles_find(&finder->needles, next, &which);
		// A short needle near the end may lie past `until`, or inside a longer one.
		if (hit != NOT_FOUND && next.size > overlap && hit >= next.size - overlap)
			hit = NOT_FOUND;
		size_t count = hit != NOT_FOUND ? hit
			       : next.size > overlap
				       ? next.size - overlap
				       : (size_t)MIN(next.size, until - input->offset);
		widen_junk(junk, input->offset, bytes_slice(next, 0, count));
		reader_skip(input, count);
		if (hit == NOT_FOUND)
			continue;
		if (which == finder->signs)
			return true;
		embedded_try(finder->code->embedded, input, which);
		uint64_t at = input->offset;
		widen_junk(junk, at, reader_next(input, 1));
	}
	return false;
}

void find_containers(struct reader *input, uint64_t until, const struct limits *limits,
		     struct spool *keep, struct found_code *code)
{
	struct finder finder = {.input = input, .limits = limits, .keep = keep, .code = code};
	finder.signs = code->embedded ? embedded_add_signs(code->embedded, &finder.needles) : 0;
	needles_add(&finder.needles, CONTAINER_MAGIC);
	for (bool found = true; found;) {
		struct found_junk junk = {0};
		found = search(&finder, until, &junk);
		if (junk.to)
			vector_add(&code->junk, junk);
		if (found)
			read_container(&finder);
	}
	glimpse_release(&finder.glimpse);
}

void found_code_release(struct found_code *code)
{
	free(code->containers.items);
	free(code->entries.items);
	free(code->faults.items);
	free(code->junk.items);
	*code = (struct found_code){0};
}
