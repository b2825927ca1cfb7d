#include "archive/zip_index.h"

#include "base/reader.h"

enum { END_RECORD_BYTES = 22, ZIP64_RECORDS_BYTES = 56 + 20, ROW_BYTES = 46 };
enum { DEFLATE = 8, ZIP64_FIELD = 1, SYMBOLIC_LINK = 012 };

bool zip_end_read(struct bytes tail, struct zip_end *end)
{
	for (size_t left = END_RECORD_BYTES; left <= tail.size; left++) {
		size_t at = tail.size - left;
		struct bytes record = bytes_from(tail, at);
		if (!bytes_starts_with(record, LITERAL("PK\5\6")) ||
		    END_RECORD_BYTES + (size_t)bytes_u16(record, 20) > left)
			continue;
		struct bytes rest =
			bytes_from(record, END_RECORD_BYTES + (size_t)bytes_u16(record, 20));
		bool is_followed = bytes_leading_zeros(rest) < rest.size;
		struct bytes wide = bytes_from(tail, at - ZIP64_RECORDS_BYTES);
		if (bytes_starts_with(wide, LITERAL("PK\6\6")))
			*end = (struct zip_end){bytes_u64(wide, 32), bytes_u64(wide, 48),
						bytes_u64(wide, 40), is_followed, wide.size};
		else
			*end = (struct zip_end){bytes_u16(record, 10), bytes_u32(record, 16),
						bytes_u32(record, 12), is_followed, left};
		return true;
	}
	return false;
}

bool zip_end_fits(const struct zip_end *end, uint64_t start, uint64_t size)
{
	enum { SPAN_MARK_BYTES = 4 };
	uint64_t origin = size - end->records_bytes - end->index_bytes - end->index_offset;
	return !origin || origin - start <= SPAN_MARK_BYTES;
}

static struct bytes zip64_field(struct bytes extra)
{
	while (extra.size && bytes_u16(extra, 0) != ZIP64_FIELD)
		extra = bytes_from(extra, 4U + bytes_u16(extra, 2));
	return bytes_slice(extra, 4, bytes_u16(extra, 2));
}

// The ZIP64 field holds, in order, the numbers that did not fit.
static uint64_t widen(uint32_t number, struct bytes *wide)
{
	if (number != UINT32_MAX)
		return number;
	uint64_t widened = bytes_u64(*wide, 0);
	*wide = bytes_from(*wide, 8);
	return widened;
}

static bool take_row(struct reader *rows, uint64_t prefix_bytes, zip_row_visitor *visit,
		     void *context)
{
	struct bytes row = reader_peek(rows, ROW_BYTES, READER_CHUNK);
	if (!bytes_starts_with(row, LITERAL("PK\1\2")))
		return false;
	size_t extra_at = (size_t)ROW_BYTES + bytes_u16(row, 28);
	size_t size = extra_at + bytes_u16(row, 30) + bytes_u16(row, 32);
	row = bytes_slice(reader_peek(rows, size, READER_CHUNK), 0, size);
	struct bytes wide = zip64_field(bytes_slice(row, extra_at, bytes_u16(row, 30)));
	struct deflated_member member = {.crc = bytes_u32(row, 16)};
	member.size = widen(bytes_u32(row, 24), &wide);
	member.packed_bytes = widen(bytes_u32(row, 20), &wide);
	member.header_at = widen(bytes_u32(row, 42), &wide) + prefix_bytes;
	visit(context, &(struct zip_row){member, bytes_slice(row, ROW_BYTES, bytes_u16(row, 28)),
					 row, bytes_u16(row, 10) == DEFLATE,
					 bytes_u16(row, 40) >> 12 == SYMBOLIC_LINK});
	reader_skip(rows, size);
	return true;
}

static bool take_rows(const struct source *zip, const struct zip_end *end, zip_row_visitor *visit,
		      void *context, struct error *error)
{
	uint64_t index_at = zip->size - end->records_bytes - end->index_bytes;
	struct source source = source_slice(zip, index_at, end->index_bytes);
	AUTO_READER rows = reader_of_source(&source);
	// Offsets may count from the end of a script that was put in front.
	while (take_row(&rows, index_at - end->index_offset, visit, context))
		;
	return !reader_failed(&rows) ||
	       fail(error, rows.error.kind, index_at, "%s", rows.error.message);
}

bool zip_tail_load(const struct source *zip, struct buffer *tail, struct error *error)
{
	uint64_t size = MIN(zip->size, LONGEST_ZIP_TAIL);
	return source_load(zip, zip->size - size, size, tail, error);
}

bool zip_each_row(const struct source *zip, zip_row_visitor *visit, void *context,
		  struct error *error)
{
	AUTO_BUFFER tail = {0};
	struct zip_end end;
	return zip_tail_load(zip, &tail, error) && (!zip_end_read(buffer_view(&tail), &end) ||
						    take_rows(zip, &end, visit, context, error));
}

static void add_if_deflated(void *index, const struct zip_row *row)
{
	if (row->is_deflated && row->member.packed_bytes)
		vector_add((zip_index *)index, row->member);
}

static int compare_members(const void *a, const void *b)
{
	return COMPARE(((const struct deflated_member *)a)->header_at,
		       ((const struct deflated_member *)b)->header_at);
}

bool zip_index_read(const struct source *zip, const struct zip_end *end, zip_index *index,
		    struct error *error)
{
	bool is_read = take_rows(zip, end, add_if_deflated, index, error);
	vector_sort(index, compare_members);
	return is_read;
}

const struct deflated_member *zip_index_before(const zip_index *index, uint64_t offset)
{
	size_t low = 0;
	for (size_t high = index->count; low < high;) {
		size_t middle = low + (high - low) / 2;
		if (index->items[middle].header_at < offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? &index->items[low - 1] : NULL;
}
