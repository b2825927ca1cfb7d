#include "scan/host/excerpts.h"

#include "base/needles.h"

#define HEAD_BYTES MIB
#define LEAD_IN_BYTES MIB
#define MARGIN_BYTES (8 * KIB)
#define MOST_PLANNED_BYTES (192 * MIB)
#define MOST_RANGES 64
#define LONGEST_NAME 128
#define MOST_NAMES 4096
#define NAMES_MARK LITERAL(".shstrtab\0")
#define LIBRARY_MARK LITERAL(".so")
#define UNKNOWN_SIZE (UINT64_MAX / 2)

static bool copy_from(const struct excerpt *excerpt, uint64_t offset, void *into, size_t size)
{
	if (offset < excerpt->from || !range_fits(offset - excerpt->from, size, excerpt->kept.size))
		return false;
	memcpy(into, excerpt->kept.data + (offset - excerpt->from), size);
	return true;
}

static bool read_kept(const void *store, uint64_t offset, void *into, size_t size,
		      struct error *error)
{
	struct excerpts *excerpts = *(struct excerpts *const *)store;
	vector_each (excerpt, &excerpts->planned)
		if (copy_from(excerpt, offset, into, size))
			return true;
	array_each (excerpt, excerpts->guessed)
		if (copy_from(excerpt, offset, into, size))
			return true;
	vector_each (excerpt, &excerpts->library_names)
		if (size <= LONGEST_NAME && offset < excerpt->to &&
		    copy_from(excerpt, offset, into, size))
			return true;
	if (excerpts->missed.count < MOST_RANGES)
		vector_add(&excerpts->missed,
			   (struct excerpt){.from = offset, .to = offset + size});
	return fail(error, ERROR_UNSUPPORTED, offset,
		    "the section tables lie in an order that cannot be read in one pass; "
		    "unpack or save the file, and name it");
}

struct source excerpts_source(struct excerpts *const *excerpts, uint64_t file_size)
{
	return (struct source){.read = read_kept, .store = excerpts, .size = file_size};
}

static void fill(struct excerpt *excerpt, uint64_t offset, struct bytes chunk)
{
	uint64_t next = excerpt->from + excerpt->kept.size;
	if (next >= offset && next < excerpt->to)
		buffer_append(&excerpt->kept,
			      bytes_slice(chunk, next - offset, excerpt->to - next));
}

static bool is_planned(const struct excerpts *excerpts, const struct excerpt *range)
{
	vector_each (excerpt, &excerpts->planned)
		if (excerpt->from <= range->from && range->to <= excerpt->to)
			return true;
	return false;
}

static bool plan(struct excerpts *excerpts, const struct excerpt *range, uint64_t offset,
		 struct bytes chunk)
{
	// An object with many sections has a long table of names too.
	uint64_t size = range->to - range->from;
	uint64_t lead_in = MIN(LEAD_IN_BYTES + 4 * size, MOST_PLANNED_BYTES / 4);
	struct excerpt excerpt = {.from = MAX(range->from - MIN(range->from, lead_in), offset),
				  .to = range->to + MARGIN_BYTES};
	// A longer read of what is already being kept, such as headers that run past the head.
	vector_each (old, &excerpts->planned)
		if (old->from <= range->from && old->from + old->kept.size >= offset &&
		    old->to >= range->from && size <= MOST_PLANNED_BYTES / 2 &&
		    excerpts->planned_bytes + size <= MOST_PLANNED_BYTES) {
			excerpts->planned_bytes += size;
			old->to = MAX(old->to, excerpt.to);
			fill(old, offset, chunk);
			return true;
		}
	if (range->from < offset || excerpts->planned.count >= MOST_RANGES ||
	    excerpts->planned_bytes + (excerpt.to - excerpt.from) > MOST_PLANNED_BYTES ||
	    !vector_add(&excerpts->planned, excerpt))
		return false;
	excerpts->planned_bytes += excerpt.to - excerpt.from;
	fill(vector_last(&excerpts->planned), offset, chunk);
	return true;
}

// Says whether the reader is worth running again at once.
static bool retry(struct excerpts *excerpts, uint64_t offset, struct bytes chunk)
{
	AUTO(layout_release) struct layout layout = {0};
	struct source source = excerpts_source(&excerpts, UNKNOWN_SIZE);
	struct error ignored;
	uint64_t passed = offset + chunk.size;
	bool again = false;
	excerpts->missed.count = 0;
	excerpts->retry_at = UINT64_MAX;
	excerpts->read_layout(&source, &layout, &ignored);

	vector_each (range, &excerpts->missed) {
		bool was_planned = is_planned(excerpts, range);
		if (!was_planned && !plan(excerpts, range, offset, chunk))
			continue;
		if (range->to > passed)
			excerpts->retry_at = MIN(excerpts->retry_at, range->to);
		else
			again |= !was_planned;
	}
	return again;
}

// `recent` starts at `start` in the file, and its first `before` bytes have been searched already.
static void keep_library_names(struct excerpts *excerpts, uint64_t start, size_t before)
{
	struct bytes recent = buffer_view(&excerpts->recent);
	static const uint8_t padding[LONGEST_NAME];
	size_t at = before - MIN(before, LONGEST_NAME);
	for (size_t hit; excerpts->library_names.count < MOST_NAMES &&
			 (hit = bytes_find(bytes_from(recent, at), LIBRARY_MARK)) != NOT_FOUND;) {
		size_t from = at + hit;
		size_t end = from + bytes_until(bytes_slice(recent, from, LONGEST_NAME), '\0').size;
		uint8_t next = bytes_u8(recent, from + LIBRARY_MARK.size);
		at = from + 1;
		while (from && end - from < LONGEST_NAME && recent.data[from - 1] > ' ')
			from--;
		if (end < before || end == recent.size || end - from >= LONGEST_NAME ||
		    (next && next != '.') || (from && recent.data[from - 1]))
			continue;
		struct excerpt name = {.from = start + from, .to = start + end};
		if (!buffer_append(&name.kept, bytes_slice(recent, from, end - from)) ||
		    !buffer_append(&name.kept, BYTES_IN(padding)) ||
		    !vector_add(&excerpts->library_names, name))
			buffer_release(&name.kept);
	}
}

static void guess(struct excerpts *excerpts, uint64_t offset, struct bytes chunk)
{
	struct bytes mark = NAMES_MARK;
	struct buffer *recent = &excerpts->recent;
	size_t before = recent->size;
	if (!buffer_append(recent, chunk))
		return;
	uint64_t start = offset - before;
	if (excerpts->keeps_library_names)
		keep_library_names(excerpts, start, before);
	size_t at = before - MIN(before, mark.size - 1);
	for (size_t hit; (hit = bytes_find(bytes_from(buffer_view(recent), at), mark)) != NOT_FOUND;
	     at += hit + MIN(MARGIN_BYTES / 2, recent->size)) {
		struct excerpt *excerpt =
			&excerpts->guessed[excerpts->guesses++ % COUNT_OF(excerpts->guessed)];
		excerpt->from = start + at + hit - MIN(at + hit, MARGIN_BYTES);
		excerpt->to = start + at + hit + 2 * MARGIN_BYTES;
		excerpt->kept.size = 0;
		fill(excerpt, start, buffer_view(recent));
	}
	size_t kept = MIN(recent->size, MARGIN_BYTES);
	memmove(recent->data, recent->data + recent->size - kept, kept);
	recent->size = kept;
}

// Most chunks hold no mark. They are searched once, in place, and only their ends are copied.
static void guess_in_chunk(struct excerpts *excerpts, uint64_t offset, struct bytes chunk)
{
	struct needles marks = {0};
	size_t which;
	needles_add(&marks, NAMES_MARK);
	if (excerpts->keeps_library_names)
		needles_add(&marks, LIBRARY_MARK);
	if (chunk.size < 2 * MARGIN_BYTES || needles_find(&marks, chunk, &which) != NOT_FOUND) {
		guess(excerpts, offset, chunk);
		return;
	}
	guess(excerpts, offset, bytes_slice(chunk, 0, LONGEST_NAME + 1));
	array_each (excerpt, excerpts->guessed)
		fill(excerpt, offset, chunk);
	excerpts->recent.size = 0;
	buffer_append(&excerpts->recent, bytes_from(chunk, chunk.size - MARGIN_BYTES));
}

void excerpts_tap(void *context, uint64_t offset, struct bytes chunk)
{
	struct excerpts *excerpts = context;
	vector_each (excerpt, &excerpts->planned)
		fill(excerpt, offset, chunk);
	array_each (excerpt, excerpts->guessed)
		fill(excerpt, offset, chunk);
	if (offset + chunk.size > HEAD_BYTES - MARGIN_BYTES) {
		guess_in_chunk(excerpts, offset, chunk);
		if (offset + chunk.size >= excerpts->retry_at)
			while (retry(excerpts, offset, chunk))
				;
	}
}

void excerpts_start(struct excerpts *excerpts, layout_reader *read_layout, size_t head_bytes)
{
	*excerpts = (struct excerpts){.read_layout = read_layout};
	vector_add(&excerpts->planned, (struct excerpt){.to = MAX(head_bytes, HEAD_BYTES)});
}

void excerpts_release(struct excerpts *excerpts)
{
	vector_each (excerpt, &excerpts->planned)
		buffer_release(&excerpt->kept);
	array_each (excerpt, excerpts->guessed)
		buffer_release(&excerpt->kept);
	vector_each (excerpt, &excerpts->library_names)
		buffer_release(&excerpt->kept);
	free(excerpts->library_names.items);
	buffer_release(&excerpts->recent);
	free(excerpts->planned.items);
	free(excerpts->missed.items);
}
