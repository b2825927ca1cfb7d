#include "archive/zip_writer.h"

#define ZLIB_CONST
#include <zlib.h>

#include "archive/archive.h"
#include "base/parallel.h"

enum {
	ROW_BYTES = 46,
	ZIP64_FIELD = 1,
	ZIP64_VERSION = 45,
	DEFLATE_VERSION = 20,
	SIZES_FOLLOW = 8
};
#define BLOCK_BYTES MIB
#define WINDOW_BYTES (32 * KIB)
#define NARROW_LIMIT 0xf0000000 // leaves room for deflate to expand

static void add_number(struct buffer *into, size_t width, uint64_t value)
{
	uint8_t bytes[sizeof(value)];
	store_little_endian(bytes, width, value);
	buffer_append(into, (struct bytes){bytes, width});
}

static bool put(struct zip_writer *writer, struct bytes bytes, struct error *error)
{
	writer->size += bytes.size;
	return (!memory_ran_out() || fail_memory(error)) &&
	       draft_write(writer->draft, bytes, error);
}

// What a member's header and its row have in common, from the version that it needs on.
static void add_common(struct buffer *into, const struct zip_row *row, bool is_wide,
		       size_t extra_bytes)
{
	unsigned needed = is_wide ? ZIP64_VERSION : row->is_deflated ? DEFLATE_VERSION : 0U;
	add_number(into, 2, MAX((unsigned)bytes_u16(row->whole, 6), needed));
	add_number(into, 2, bytes_u16(row->whole, 8) & ~(unsigned)SIZES_FOLLOW);
	add_number(into, 2, row->is_deflated ? Z_DEFLATED : bytes_u16(row->whole, 10));
	buffer_append(into, bytes_slice(row->whole, 12, 4));
	add_number(into, 4, row->member.crc);
	add_number(into, 4, is_wide ? UINT32_MAX : row->member.packed_bytes);
	add_number(into, 4, is_wide ? UINT32_MAX : row->member.size);
	add_number(into, 2, row->name.size);
	add_number(into, 2, extra_bytes);
}

static void add_wide_field(struct buffer *into, const struct deflated_member *member,
			   bool with_offset)
{
	add_number(into, 2, ZIP64_FIELD);
	add_number(into, 2, with_offset ? 24 : 16);
	add_number(into, 8, member->size);
	add_number(into, 8, member->packed_bytes);
	if (with_offset)
		add_number(into, 8, member->header_at);
}

// Its length does not depend on the packed size of a new member, which comes later.
static void make_header(const struct zip_row *row, struct buffer *into)
{
	bool is_wide = row->member.size >= NARROW_LIMIT || row->member.packed_bytes >= UINT32_MAX;
	into->size = 0;
	buffer_append(into, ZIP_MAGIC);
	add_common(into, row, is_wide, is_wide ? 20 : 0);
	buffer_append(into, row->name);
	if (is_wide)
		add_wide_field(into, &row->member, false);
}

static void add_row(struct zip_writer *writer, const struct zip_row *row)
{
	AUTO_BUFFER extra = {0};
	struct buffer *index = &writer->index;
	bool is_wide = MAX(MAX(row->member.size, row->member.packed_bytes),
			   row->member.header_at) >= NARROW_LIMIT;
	struct bytes fields =
		bytes_slice(row->whole, ROW_BYTES + row->name.size, bytes_u16(row->whole, 30));
	struct bytes comment = bytes_from(row->whole, ROW_BYTES + row->name.size + fields.size);
	if (is_wide)
		add_wide_field(&extra, &row->member, true);
	for (; fields.size; fields = bytes_from(fields, 4U + bytes_u16(fields, 2)))
		if (bytes_u16(fields, 0) != ZIP64_FIELD)
			buffer_append(&extra, bytes_slice(fields, 0, 4U + bytes_u16(fields, 2)));
	buffer_append(index, bytes_slice(row->whole, 0, 6));
	add_common(index, row, is_wide, extra.size);
	add_number(index, 2, comment.size);
	add_number(index, 2, 0);
	buffer_append(index, bytes_slice(row->whole, 36, 6));
	add_number(index, 4, is_wide ? UINT32_MAX : row->member.header_at);
	buffer_append(index, row->name);
	buffer_append(index, buffer_view(&extra));
	buffer_append(index, comment);
	writer->members++;
}

bool zip_copy_member(struct zip_writer *writer, const struct zip_row *old, struct error *error)
{
	AUTO_BUFFER header = {0};
	struct zip_row row = *old;
	struct source packed;
	if (!zip_member_data(writer->old, &old->member, &packed, error))
		return false;
	row.member.header_at = writer->size;
	make_header(&row, &header);
	add_row(writer, &row);
	if (!put(writer, buffer_view(&header), error))
		return false;
	writer->size += packed.size;
	return draft_copy(writer->draft, &packed, error);
}

struct deflation {
	struct zip_writer *writer;
	const struct source *contents;
	struct turns turns; // over what follows
	struct digesting digesting;
	uint32_t crc;
	struct error failure;
	atomic_bool has_failed;
};

// Each block is given the end of the one before it, so that the whole is nearly as small as one
// stream.
static bool deflate_block(struct bytes window, struct bytes block, bool is_last,
			  struct buffer *into)
{
	z_stream stream = {.next_in = block.data, .avail_in = (uInt)block.size};
	if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, -MAX_WBITS, MAX_MEM_LEVEL,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		return false;
	bool is_done = buffer_resize(into, deflateBound(&stream, stream.avail_in) + 64) &&
		       deflateSetDictionary(&stream, window.data, (uInt)window.size) == Z_OK;
	stream.next_out = into->data;
	stream.avail_out = (uInt)into->size;
	is_done = is_done && deflate(&stream, is_last ? Z_FINISH : Z_SYNC_FLUSH) ==
				     (is_last ? Z_STREAM_END : Z_OK);
	into->size -= stream.avail_out;
	deflateEnd(&stream);
	return is_done;
}

static void deflate_step(void *context, size_t index, unsigned worker UNUSED)
{
	struct deflation *job = context;
	AUTO_BUFFER plain = {0};
	AUTO_BUFFER packed = {0};
	struct error error = {0};
	uint64_t start = (uint64_t)index * BLOCK_BYTES;
	uint64_t end = MIN(start + BLOCK_BYTES, job->contents->size);
	size_t behind = index ? WINDOW_BYTES : 0;
	bool is_made = !job->has_failed && source_load(job->contents, start - behind,
						       end - start + behind, &plain, &error);
	struct bytes block = bytes_from(buffer_view(&plain), behind);
	is_made = is_made && (deflate_block(bytes_slice(buffer_view(&plain), 0, behind), block,
					    end == job->contents->size, &packed) ||
			      fail_memory(&error));
	turns_wait(&job->turns, index);
	if (!job->has_failed && (!is_made || !put(job->writer, buffer_view(&packed), &error))) {
		job->failure = error;
		job->has_failed = true;
	}
	digest_add(&job->digesting, block);
	job->crc = (uint32_t)crc32(job->crc, block.data, (uInt)block.size);
	turns_pass(&job->turns);
}

bool zip_replace_member(struct zip_writer *writer, const struct zip_row *old,
			const struct source *contents, struct digest *digest, struct error *error)
{
	AUTO_BUFFER header = {0};
	struct deflation job = {.writer = writer, .contents = contents, .turns = TURNS_INIT};
	struct zip_row row = *old;
	row.is_deflated = true;
	row.member = (struct deflated_member){.header_at = writer->size, .size = contents->size};
	make_header(&row, &header);
	if (!put(writer, buffer_view(&header), error))
		return false;
	digest_start(&job.digesting);
	parallel_for((size_t)MAX((contents->size + BLOCK_BYTES - 1) / BLOCK_BYTES, 1),
		     writer->threads, deflate_step, &job);
	*digest = digest_finish(&job.digesting);
	*error = job.failure;
	row.member.crc = job.crc;
	row.member.packed_bytes = writer->size - row.member.header_at - header.size;
	make_header(&row, &header);
	add_row(writer, &row);
	const struct file *file = &writer->draft->file;
	return !job.has_failed &&
	       (file_seek(file, row.member.header_at) ||
		fail_system(error, NO_OFFSET, "cannot write")) &&
	       draft_write(writer->draft, buffer_view(&header), error) &&
	       (file_seek(file, writer->size) || fail_system(error, NO_OFFSET, "cannot write"));
}

bool zip_finish(struct zip_writer *writer, struct error *error)
{
	struct buffer *end = &writer->index;
	uint64_t index_at = writer->size;
	uint64_t index_bytes = end->size;
	if (writer->members >= UINT16_MAX || index_at + index_bytes >= UINT32_MAX) {
		buffer_append(end, LITERAL("PK\6\6\54\0\0\0\0\0\0\0\55\0\55\0\0\0\0\0\0\0\0\0"));
		uint64_t numbers[] = {writer->members, writer->members, index_bytes, index_at};
		array_each (number, numbers)
			add_number(end, 8, *number);
		buffer_append(end, LITERAL("PK\6\7\0\0\0\0"));
		add_number(end, 8, index_at + index_bytes);
		add_number(end, 4, 1);
	}
	buffer_append(end, LITERAL("PK\5\6\0\0\0\0"));
	add_number(end, 2, MIN(writer->members, UINT16_MAX));
	add_number(end, 2, MIN(writer->members, UINT16_MAX));
	add_number(end, 4, MIN(index_bytes, UINT32_MAX));
	add_number(end, 4, MIN(index_at, UINT32_MAX));
	add_number(end, 2, 0);
	return put(writer, buffer_view(end), error);
}

void zip_writer_release(struct zip_writer *writer)
{
	buffer_release(&writer->index);
}
