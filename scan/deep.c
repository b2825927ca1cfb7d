// --deep: finds cubins that lie in data sections in no container, plain or as a zstd frame.
// Nothing marks them, so a find counts only if it parses as a whole cubin.
#include "elf/layout.h"
#include "fatbin/codec.h"
#include "fatbin/cubin.h"
#include "fatbin/finder.h"
#include "scan/placement.h"
#include "scan/visit.h"

#define ELF_HEADER_BYTES 64
#define MAGIC_BYTES 4
// False starts may cost this many times the file's size, and a little more, in decoding.
#define EFFORT_RATIO 8
#define EFFORT_BASE (256 * MIB)

struct search {
	const struct limits *limits;
	const struct source *source;
	struct host_file *file;
	struct decoder decoder;
	uint64_t wasted;
};

// Most trials fail, and their errors are dropped. A failed read must not be dropped with them.
struct watched_source {
	const struct source *inner;
	struct error *failure;
};

static bool read_watched(const void *store, uint64_t offset, void *into, size_t size,
			 struct error *error)
{
	const struct watched_source *watched = store;
	if (watched->inner->read(watched->inner->store, offset, into, size, error))
		return true;
	*watched->failure = *error;
	watched->failure->offset = offset - watched->inner->base;
	return false;
}

// The end of the last section that has bytes in the file.
static uint64_t sections_end(const struct source *rest, uint64_t table_at, uint64_t table_bytes)
{
	enum { ROW_BYTES = 64, NOBITS = 8, GLOBAL = 0x70000007, LOCAL = 0x70000009, SHARED };
	AUTO_BUFFER table = {0};
	struct error ignored;
	uint64_t end = 0;
	if (!source_load(rest, table_at, table_bytes, &table, &ignored))
		return 0;
	for (struct bytes row = buffer_view(&table); row.size; row = bytes_from(row, ROW_BYTES)) {
		uint32_t type = bytes_u32(row, 4);
		if (type && type != NOBITS && type != GLOBAL && type != LOCAL && type != SHARED)
			end = MAX(end, saturating_add(bytes_u64(row, 0x18), bytes_u64(row, 0x20)));
	}
	return end;
}

// A cubin ends with its section table or its program headers, unless its table comes first, as in
// 22 of CUPTI 13's.
static bool measure_plain(const struct source *rest, struct entry *entry)
{
	uint8_t copy[ELF_HEADER_BYTES];
	struct bytes header = {copy, sizeof(copy)};
	struct error ignored;
	if (!source_read(rest, 0, copy, sizeof(copy), &ignored) || !cubin_has_magic(header))
		return false;
	uint64_t segments = (uint64_t)bytes_u16(header, 0x36) * bytes_u16(header, 0x38);
	uint64_t sections = (uint64_t)bytes_u16(header, 0x3a) * bytes_u16(header, 0x3c);
	entry->stored_bytes = MAX(saturating_add(bytes_u64(header, 0x20), segments),
				  saturating_add(bytes_u64(header, 0x28), sections));
	if (bytes_u64(header, 0x28) == ELF_HEADER_BYTES && entry->stored_bytes <= rest->size) {
		uint64_t end = sections_end(rest, ELF_HEADER_BYTES, sections);
		entry->stored_bytes = MAX(entry->stored_bytes, end <= rest->size ? end : 0);
	}
	entry->decoded_bytes = entry->stored_bytes;
	return entry->stored_bytes >= ELF_HEADER_BYTES && entry->stored_bytes <= rest->size;
}

static bool measure_frame(struct search *search, const struct source *rest, struct entry *entry)
{
	struct bytes front;
	struct error ignored;
	if (!zstd_frame_measure(rest, &entry->stored_bytes, &entry->decoded_bytes) ||
	    entry->stored_bytes > UINT32_MAX || entry->decoded_bytes < ELF_HEADER_BYTES)
		return false;
	entry->codec = CODEC_ZSTD;
	entry->packed_bytes = (uint32_t)entry->stored_bytes;
	struct entry sample = *entry;
	sample.decoded_bytes = MIN(entry->decoded_bytes, 2 * ELF_HEADER_BYTES);
	search->wasted += MIN(entry->decoded_bytes, 128 * KIB);
	return decoder_read(&search->decoder, &sample, rest, ELF_HEADER_BYTES, &front, &ignored) &&
	       cubin_has_magic(front);
}

static bool identify(struct search *search, const struct source *rest, struct entry *entry)
{
	AUTO_ELF_IMAGE cubin = {0};
	struct bytes decoded;
	struct error error;
	if (!entry_check_limit(entry, search->limits, &error)) {
		host_file_add_problem(search->file, &error, NULL);
		return false;
	}
	if (!decoder_read(&search->decoder, entry, rest, UINT64_MAX, &decoded, &error) ||
	    !cubin_open(decoded, &cubin, &error)) {
		search->wasted += entry->decoded_bytes;
		return false;
	}
	entry->target = cubin_target(&cubin);
	entry->toolkit = (uint16_t)cubin_toolkit(&cubin);
	entry->major = 1;
	entry->minor = cubin.abi_version;
	return true;
}

// Returns how many bytes the cubin at `offset` takes, or 0 if there is none.
static uint64_t try_at(struct search *search, const struct region *region, uint64_t offset,
		       uint64_t end, bool is_frame)
{
	struct source rest = source_slice(search->source, offset, end - offset);
	struct entry entry = {.offset = offset, .payload_offset = offset};
	if (!(is_frame ? measure_frame(search, &rest, &entry) : measure_plain(&rest, &entry)) ||
	    !identify(search, &rest, &entry) || !vector_add(&search->file->entries, entry))
		return 0;
	struct container container = {.offset = offset,
				      .size = entry.stored_bytes,
				      .kept_at = rest.base,
				      .entry_count = 1,
				      .placement = PLACED_BARE};
	host_file_add_container(search->file, container, bytes_of(region->section));
	return entry.stored_bytes;
}

static bool is_spent(const struct search *search)
{
	return search->wasted > EFFORT_BASE + search->source->size * EFFORT_RATIO;
}

static void search_range(struct search *search, const struct region *region, uint64_t from,
			 uint64_t to)
{
	struct source range = source_slice(search->source, 0, to);
	AUTO_READER input = reader_of_source(&range);
	reader_seek(&input, from);
	for (struct bytes next;
	     !is_spent(search) &&
	     (next = reader_peek(&input, MAGIC_BYTES, READER_CHUNK)).size >= MAGIC_BYTES;) {
		// A short stretch at a time, so that a hit does not make us search far again.
		next = bytes_slice(next, 0, 4 * KIB);
		size_t plain = bytes_find(next, LITERAL("\177ELF"));
		size_t frame = bytes_find(next, LITERAL("\x28\xb5\x2f\xfd"));
		if (plain == NOT_FOUND && frame == NOT_FOUND) {
			reader_skip(&input, next.size - (MAGIC_BYTES - 1));
			continue;
		}
		reader_skip(&input, MIN(plain, frame));
		uint64_t taken = try_at(search, region, input.offset, to, frame < plain);
		search->wasted += taken ? 0 : 4 * KIB;
		reader_skip(&input, MAX(taken, 1));
	}
}

void scan_deep(const struct visit *visit, const struct source *source, const struct layout *layout,
	       struct host_file *file)
{
	struct error failure = {0};
	struct watched_source store = {source, &failure};
	struct source watched = {read_watched, &store, source->base, source->size};
	struct search search = {&visit->options->reading.limits, &watched, file, {.ready = 0}, 0};
	AUTO_FREE region_list regions = {0};
	size_t contained = file->containers.count;
	size_t next = 0;
	regions_of(layout, source->size, &regions);

	vector_each (region, &regions) {
		uint64_t from = region->from;
		for (; next < contained && file->containers.items[next].offset < region->to;
		     next++) {
			struct container container = file->containers.items[next];
			if (!region->only_containers && from < container.offset)
				search_range(&search, region, from, container.offset);
			from = MAX(from, container.offset + container.size);
		}
		if (!region->only_containers && from < region->to)
			search_range(&search, region, from, region->to);
	}
	if (failure.kind)
		host_file_add_problem(file, &failure, NULL);
	if (is_spent(&search)) {
		struct error error;
		error_set(&error, ERROR_LIMIT, NO_OFFSET,
			  "the search for bare cubins gave up: too much of this file only looks "
			  "like a cubin");
		host_file_add_problem(file, &error, NULL);
	}
	decoder_release(&search.decoder);
}
