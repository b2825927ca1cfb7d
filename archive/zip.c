// zip and ZIP64. libarchive passes over members whose headers are damaged, and does not miss the
// end of a cut stream, so the count in the end record is compared with what it delivered.
#include <inttypes.h>

#include "archive/unpacker.h"

static void keep_tail(void *context, uint64_t offset UNUSED, struct bytes chunk)
{
	struct buffer *tail = context;
	chunk = bytes_from(chunk, chunk.size - MIN(chunk.size, LONGEST_ZIP_TAIL));
	size_t kept = MIN(tail->size, LONGEST_ZIP_TAIL - chunk.size);
	if (kept)
		memmove(tail->data, tail->data + tail->size - kept, kept);
	tail->size = kept;
	buffer_append(tail, chunk);
}

static bool walk_members(struct reader *input, const zip_index *index,
			 const struct archive_visitor *visitor, size_t *members,
			 struct error *error)
{
	AUTO_UNPACKER unpacker = {0};
	if (!unpacker_create(input, &unpacker, error))
		return false;
	unpacker.index = index;
	unpacker.members = *members;
	unpacker.start = *members ? input->offset : 0;
	if (index)
		archive_read_support_format_zip_seekable(unpacker.archive);
	else
		archive_read_support_format_zip_streamable(unpacker.archive);
	bool walked = unpacker_walk(&unpacker, visitor, false, error);
	*members = unpacker.members;
	return walked;
}

static void note_link(void *has_link, const struct zip_row *row)
{
	*(bool *)has_link |= row->is_link;
}

bool zip_has_link(const struct source *zip)
{
	bool has_link = false;
	struct error ignored; // the walk meets it too
	return zip_each_row(zip, note_link, &has_link, &ignored) && has_link;
}

static bool walk_file(struct reader *input, const struct archive_visitor *visitor,
		      struct buffer *tail, size_t *members, struct error *error)
{
	uint64_t start = input->offset; // after a script or a program
	struct zip_end end;
	if (!zip_tail_load(&input->source, tail, error))
		return false;
	if (zip_end_read(buffer_view(tail), &end) && end.members &&
	    zip_end_fits(&end, start, input->source.size)) {
		AUTO_FREE zip_index index = {0};
		if (!zip_index_read(&input->source, &end, &index, error))
			return false;
		reader_seek(input, 0);
		bool walked = walk_members(input, &index, visitor, members, error);
		if (*members)
			return walked;
		reader_seek(input, start);
	}
	// The index is gone or unusable, but the members can still be read from the front.
	return walk_members(input, NULL, visitor, members, error);
}

static bool walk_stream(struct reader *input, const struct archive_visitor *visitor,
			struct buffer *tail, size_t *members, struct error *error)
{
	reader_set_tap(input, keep_tail, tail);
	*members = zip_visit_plain_front(input, visitor);
	bool walked =
		bytes_starts_with(reader_peek(input, ZIP_HEADER_BYTES, 0), LITERAL("PK\1\2")) ||
		walk_members(input, NULL, visitor, members, error);
	if (walked)
		reader_skip(input, UINT64_MAX);
	reader_set_tap(input, NULL, NULL);
	return walked;
}

bool walk_zip(struct reader *input, const struct archive_visitor *visitor, struct error *error)
{
	AUTO_BUFFER tail = {0};
	size_t members = 0;
	struct zip_end end = {0};
	uint64_t start = input->offset;
	bool walked = (reader_is_seekable(input) ? walk_file : walk_stream)(input, visitor, &tail,
									    &members, error);
	uint64_t size = reader_is_seekable(input) ? input->source.size : input->offset;
	// A missing end is the cause of whatever else went wrong in the last member.
	bool has_seen_end = reader_is_seekable(input) || input->ended;
	if ((walked || (error->kind == ERROR_DAMAGED && has_seen_end)) &&
	    !zip_end_read(buffer_view(&tail), &end))
		return fail_damaged(error, size, "cut short: the zip archive has no end record");
	if (!walked)
		return false;
	if (!zip_end_fits(&end, start, size) || end.is_followed)
		return fail_damaged(
			error, size,
			"cut short, or joined to another file: the zip archive does not end "
			"in its own end record");
	if (members < end.members)
		return fail_damaged(error, size,
				    "the zip index lists %" PRIu64 " members, but %zu were found",
				    end.members, members);
	return true;
}
