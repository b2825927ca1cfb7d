#include "scan/learn/repacking.h"

#include "fatbin/cubin.h"
#include "scan/learn/payload.h"

static bool measure_zstd(struct bytes bytes, uint64_t *size, struct error *error)
{
	AUTO_BUFFER frame = {0};
	bool is_packed = zstd_append(bytes, &frame, error);
	*size = frame.size;
	return is_packed;
}

// Zeros compress to nothing, so they stand for sections that are gone.
static bool blank_debug_sections(struct bytes bytes, struct buffer *copy, uint64_t *debug_bytes,
				 struct error *error)
{
	AUTO_ELF_IMAGE cubin = {0};
	if (!cubin_open(bytes, &cubin, error))
		return false;
	*debug_bytes = cubin_section_sizes(&cubin).of[SECTION_DEBUG];
	if (!*debug_bytes)
		return true;
	if (!buffer_append(copy, bytes))
		return fail_memory(error);
	uint64_t budget = bytes.size; // sections may overlap
	vector_each (section, &cubin.sections) {
		size_t size = (size_t)MIN(section->contents.size, budget);
		if (!size || section_kind_of(section->name) != SECTION_DEBUG)
			continue;
		memset(copy->data + section->offset, 0, size);
		budget -= size;
	}
	return true;
}

static bool try_entry(void *context UNUSED, struct payloads *payloads, size_t index,
		      struct error *error)
{
	const struct entry *entry = &payloads->file->entries.items[index];
	struct repacking tried = {.zstd_bytes = MAX(entry->stored_bytes, 1)};
	AUTO_BUFFER stripped = {0};
	struct bytes bytes;
	if (!payloads_decode(payloads, entry, &bytes, error) ||
	    (entry->target.kind == KIND_CUBIN &&
	     !blank_debug_sections(bytes, &stripped, &tried.debug_bytes, error)))
		return false;
	if ((entry->codec != CODEC_ZSTD || tried.debug_bytes) &&
	    !measure_zstd(bytes, &tried.zstd_bytes, error))
		return false;
	tried.zstd_bytes_without_debug = tried.zstd_bytes;
	if (tried.debug_bytes &&
	    !measure_zstd(buffer_view(&stripped), &tried.zstd_bytes_without_debug, error))
		return false;
	payloads->file->repackings[index] = tried;
	return true;
}

void repackings_try(struct scan *scan, struct host_file *file, const index_list *entries)
{
	if (file->repackings ||
	    (file->repackings = memory_array(file->entries.count, sizeof(*file->repackings))))
		payloads_run(scan, file, entries, ANY_ORDER, try_entry, NULL);
}
