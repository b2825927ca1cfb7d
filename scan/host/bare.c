// A cubin or PTX file on its own is shown as one container with one entry.
#include <inttypes.h>

#include "fatbin/cubin.h"
#include "fatbin/ptx.h"
#include "scan/walk/visit.h"

static bool describe_cubin(struct bytes bytes, struct entry *entry, bool *has_kernel,
			   struct error *error)
{
	AUTO_ELF_IMAGE cubin = {0};
	AUTO(cubin_resources_release) struct cubin_resources resources = {0};
	bool sound = cubin_open(bytes, &cubin, error);
	if (!cubin.machine)
		return false;
	entry->target = cubin_target(&cubin);
	entry->toolkit = (uint16_t)cubin_toolkit(&cubin);
	entry->major = 1;
	entry->minor = cubin.abi_version;
	if (sound && cubin.extent > bytes.size)
		return fail_damaged(error, bytes.size,
				    "cut short: the cubin needs %" PRIu64 " bytes", cubin.extent);
	struct bytes rest = bytes_from(bytes, cubin_extent(&cubin));
	if (sound && bytes_leading_zeros(rest) < rest.size)
		return fail_curable(error, REMEDY_SEPARATE, ERROR_UNSUPPORTED,
				    bytes.size - rest.size,
				    "more data follows the end of the cubin");
	sound = sound && cubin_read_resources(&cubin, &resources, error);
	vector_each (function, &resources.functions)
		*has_kernel |= function->is_kernel;
	return sound;
}

static bool describe_ptx(struct bytes bytes, struct entry *entry, bool *has_kernel,
			 struct error *error)
{
	AUTO_PTX_MODULE module = {0};
	struct bytes text = ptx_text(bytes);
	bool sound = ptx_read(text, &module, error);
	*has_kernel = module.kernels.count > 0;
	entry->target = module.target;
	entry->major = module.major;
	entry->minor = module.minor;
	size_t end = (size_t)(text.data - bytes.data) + text.size;
	if (sound && bytes_leading_zeros(bytes_from(bytes, end)) < bytes.size - end)
		return fail_damaged(error, end, "the PTX has a NUL in its text");
	return sound;
}

static bool keep_copy(const struct visit *visit, struct bytes bytes, struct host_file *file,
		      uint64_t *kept_at, struct error *error)
{
	struct spool *spool = scan_borrow_spool(visit->scan);
	if (!spool)
		return fail_memory(error);
	*kept_at = spool->size;
	bool is_kept = spool_append(spool, bytes, error);
	if (is_kept)
		origin_set(file, spool_store(spool));
	scan_return_spool(visit->scan, spool);
	return is_kept;
}

static bool load(struct reader *input, uint64_t limit, struct buffer *into, struct error *error)
{
	enum { SURELY_AFFORDABLE = 128 * MIB };
	AUTO(spool_release) struct spool rest = {0};
	uint64_t size = reader_is_seekable(input) ? input->source.size : input->stated_size;
	if (size <= limit && !reader_collect(input, MIN(MAX(size, SURELY_AFFORDABLE), limit), into))
		return fail_memory(error);
	// What has no stated size gets more memory only once it is known to end in time.
	for (struct bytes next; size <= limit && (next = reader_next(input, UINT64_MAX)).size;
	     size = into->size + rest.size)
		if (!spool_append(&rest, next, error))
			return false;
	if (size > limit)
		return fail_curable(error, REMEDY_RAISE_ENTRY_SIZE, ERROR_LIMIT, 0,
				    "it is over the limit of %" PRIu64 " bytes", limit);
	size_t front = into->size;
	return (buffer_resize(into, front + (size_t)rest.size) || fail_memory(error)) &&
	       (!rest.size || source_read((struct source[]){spool_source(&rest)}, 0,
					  into->data + front, (size_t)rest.size, error));
}

void scan_bare(const struct visit *visit, struct reader *input, enum content_type type,
	       struct host_file *file)
{
	AUTO_BUFFER bytes = {0};
	struct error error;
	file->format = type == CONTENT_CUBIN ? BINARY_CUBIN : BINARY_PTX;
	if (!load(input, visit->options->reading.limits.entry_bytes, &bytes, &error)) {
		host_file_add_problem(file, &error, NULL);
		return;
	}

	struct entry entry = {.stored_bytes = bytes.size, .decoded_bytes = bytes.size};
	struct container container = {
		.size = bytes.size, .kept_at = input->source.base, .entry_count = 1};
	bool has_kernel = false;
	file->size = bytes.size;
	entry.broken = !(type == CONTENT_CUBIN ? describe_cubin : describe_ptx)(
		buffer_view(&bytes), &entry, &has_kernel, &error);
	container.has_kernel = (uint8_t)fact_of(has_kernel || entry.broken);
	container.is_nvidias = FACT_NO;
	bool is_lost = !entry.broken && !reader_can_be_reread(input) &&
		       visit->options->will_decode &&
		       !keep_copy(visit, buffer_view(&bytes), file, &container.kept_at, &error);
	if (is_lost && visit->options->may_go_undecoded)
		file->is_out_of_reach = true;
	else if (entry.broken || is_lost)
		host_file_add_problem(file, &error, NULL);
	if (entry.target.kind && vector_add(&file->entries, entry))
		host_file_add_container(file, container, LITERAL(""));
}
