// zip and ZIP64. libarchive passes over members whose headers are damaged, and does not miss the
// end of a cut stream, so the count in the end record is compared with what it delivered.
#include <inttypes.h>

#include "archive/unpacker.h"

enum {
	END_RECORD_BYTES = 22,
	ZIP64_LOCATOR_BYTES = 20,
	ZIP64_RECORD_BYTES = 56,
	LONGEST_TAIL = 0xffff + END_RECORD_BYTES + ZIP64_LOCATOR_BYTES + ZIP64_RECORD_BYTES,
};

static void keep_tail(void *context, uint64_t offset, struct bytes chunk)
{
	struct buffer *tail = context;
	(void)offset;
	chunk = bytes_from(chunk, chunk.size - MIN(chunk.size, LONGEST_TAIL));
	size_t kept = MIN(tail->size, LONGEST_TAIL - chunk.size);
	if (kept)
		memmove(tail->data, tail->data + tail->size - kept, kept);
	tail->size = kept;
	buffer_append(tail, chunk);
}

// False if the tail has no end record.
static bool count_members(struct bytes tail, uint64_t *count)
{
	for (size_t left = END_RECORD_BYTES; left <= tail.size; left++) {
		size_t at = tail.size - left;
		struct bytes record = bytes_from(tail, at);
		if (!bytes_starts_with(record, LITERAL("PK\5\6")) ||
		    END_RECORD_BYTES + (size_t)bytes_u16(record, 20) > left)
			continue;
		struct bytes wide = bytes_from(tail, at - ZIP64_LOCATOR_BYTES - ZIP64_RECORD_BYTES);
		*count = bytes_starts_with(wide, LITERAL("PK\6\6")) ? bytes_u64(wide, 32)
								    : bytes_u16(record, 10);
		return true;
	}
	return false;
}

static bool walk_members(struct reader *input, bool indexed, const struct archive_visitor *visitor,
			 size_t *members, struct error *error)
{
	AUTO_UNPACKER unpacker = {0};
	if (!unpacker_create(input, &unpacker, error))
		return false;
	if (indexed)
		archive_read_support_format_zip_seekable(unpacker.archive);
	else
		archive_read_support_format_zip_streamable(unpacker.archive);
	bool walked = unpacker_walk(&unpacker, visitor, false, error);
	*members = unpacker.members;
	return walked;
}

static bool walk_file(struct reader *input, const struct archive_visitor *visitor,
		      struct buffer *tail, size_t *members, struct error *error)
{
	uint64_t size = MIN(input->source.size, LONGEST_TAIL);
	uint64_t start = input->offset; // after a script or a program
	uint64_t listed = 0;
	if (!source_load(&input->source, input->source.size - size, size, tail, error))
		return false;
	if (count_members(buffer_view(tail), &listed) && listed) {
		reader_seek(input, 0);
		bool walked = walk_members(input, true, visitor, members, error);
		if (*members)
			return walked;
		reader_seek(input, start);
	}
	// The index is gone or unusable, but the members can still be read from the front.
	return walk_members(input, false, visitor, members, error);
}

static bool walk_stream(struct reader *input, const struct archive_visitor *visitor,
			struct buffer *tail, size_t *members, struct error *error)
{
	reader_set_tap(input, keep_tail, tail);
	bool walked = walk_members(input, false, visitor, members, error);
	if (walked)
		reader_skip(input, UINT64_MAX);
	reader_set_tap(input, NULL, NULL);
	return walked;
}

bool walk_zip(struct reader *input, const struct archive_visitor *visitor, struct error *error)
{
	AUTO_BUFFER tail = {0};
	size_t members = 0;
	uint64_t listed = 0;
	bool walked = (reader_is_seekable(input) ? walk_file : walk_stream)(input, visitor, &tail,
									    &members, error);
	uint64_t size = reader_is_seekable(input) ? input->source.size : input->offset;
	// A missing end is the cause of whatever else went wrong in the last member.
	bool has_seen_end = reader_is_seekable(input) || input->ended;
	if ((walked || (error->kind == ERROR_DAMAGED && has_seen_end)) &&
	    !count_members(buffer_view(&tail), &listed))
		return fail_damaged(error, size, "cut short: the zip archive has no end record");
	if (!walked)
		return false;
	if (members < listed)
		return fail_damaged(error, size,
				    "the zip index lists %" PRIu64 " members, but %zu were found",
				    listed, members);
	return true;
}
