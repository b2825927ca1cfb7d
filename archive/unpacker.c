#include "archive/unpacker.h"

#include <archive_entry.h>
#include <errno.h>
#include <stdio.h>

#include "base/text.h"

static la_ssize_t read_input(struct archive *archive, void *context, const void **block)
{
	struct reader *input = context;
	// A short read after a seek: a walk that skips members touches only their headers.
	reader_peek(input, 1, input->window.size ? READER_CHUNK : 2 * KIB);
	struct bytes next = reader_next(input, UINT64_MAX);
	*block = next.data;
	if (next.size || !reader_failed(input))
		return (la_ssize_t)next.size;
	archive_set_error(archive, EIO, "%s", input->error.message);
	return ARCHIVE_FATAL;
}

static la_int64_t skip_input(struct archive *archive, void *context, la_int64_t count)
{
	(void)archive;
	return (la_int64_t)reader_skip(context, (uint64_t)count);
}

static la_int64_t seek_input(struct archive *archive, void *context, la_int64_t offset, int whence)
{
	struct reader *input = context;
	(void)archive;
	uint64_t from = whence == SEEK_END   ? input->source.size
			: whence == SEEK_CUR ? input->offset
					     : 0;
	reader_seek(input, from + (uint64_t)offset);
	return (la_int64_t)input->offset;
}

bool unpacker_create(struct reader *input, struct unpacker *unpacker, struct error *error)
{
	*unpacker = (struct unpacker){.archive = archive_read_new(), .input = input};
	return unpacker->archive || fail_memory(error);
}

void unpacker_release(struct unpacker *unpacker)
{
	if (unpacker->archive)
		archive_read_free(unpacker->archive);
}

static bool fail_unpacking(const struct unpacker *unpacker, uint64_t offset, struct error *error)
{
	const struct error *cause = &unpacker->input->error;
	if (cause->kind)
		return fail(error, cause->kind, offset, "%s", cause->message);
	if (archive_errno(unpacker->archive) == ENOMEM)
		return fail_memory(error);
	const char *text = archive_error_string(unpacker->archive);
	struct bytes reason = text_trim(bytes_of(text ? text : "no reason given"));
	bool cut = bytes_find(reason, LITERAL("runcated")) != NOT_FOUND;
	return fail_damaged(error, offset, "%s: %.*s", cut ? "cut short" : "cannot unpack",
			    (int)reason.size, reason.data);
}

struct member_stream {
	struct unpacker *unpacker;
	struct expansion_meter meter;
	struct bytes block; // what is left of the last one
	uint64_t hole;	    // zeros due before it, in a sparse member
	int status;	    // of the last read: a failure waits until its block is delivered
};

static void next_block(struct member_stream *stream)
{
	const void *data = NULL;
	size_t size = 0;
	la_int64_t offset = 0;
	stream->status = archive_read_data_block(stream->unpacker->archive, &data, &size, &offset);
	// A wrong CRC comes together with the last block.
	bool delivered = stream->status == ARCHIVE_OK || stream->status == ARCHIVE_WARN;
	stream->block = (struct bytes){data, data && delivered ? size : 0};
	if ((delivered || stream->status == ARCHIVE_EOF) && offset > 0 &&
	    (uint64_t)offset > stream->meter.output_bytes)
		stream->hole = (uint64_t)offset - stream->meter.output_bytes;
	if (stream->status == ARCHIVE_FATAL)
		stream->unpacker->gave_up = true;
}

static bool pull_member(void *context, void *into, size_t capacity, size_t *got,
			struct error *error)
{
	struct member_stream *stream = context;
	while (!stream->block.size && !stream->hole && stream->status == ARCHIVE_OK)
		next_block(stream);

	*got = (size_t)MIN(capacity, stream->hole ? stream->hole : stream->block.size);
	if (!*got)
		return stream->status == ARCHIVE_EOF ||
		       fail_unpacking(stream->unpacker, NO_OFFSET, error);
	if (stream->hole) {
		memset(into, 0, *got);
		stream->hole -= *got;
	} else {
		memcpy(into, stream->block.data, *got);
		stream->block = bytes_from(stream->block, *got);
	}
	return expansion_meter_add(&stream->meter, *got, error);
}

static void visit_member(struct unpacker *unpacker, const struct archive_visitor *visitor,
			 const char *name)
{
	struct member_stream stream = {
		.unpacker = unpacker,
		.meter = expansion_meter_start(visitor->expansion, unpacker->input),
	};
	AUTO_READER contents = reader_of_stream(pull_member, &stream);
	visitor->visit(visitor->context, &(struct member){unpacker->members, name, &contents});
	// Without an index, the only way past a member is to unpack it all.
	if (contents.error.kind == ERROR_LIMIT && !reader_is_seekable(unpacker->input))
		unpacker->gave_up = true;
}

static bool open_archive(struct unpacker *unpacker, struct error *error)
{
	struct archive *archive = unpacker->archive;
	archive_read_set_read_callback(archive, read_input);
	if (reader_is_seekable(unpacker->input)) {
		archive_read_set_skip_callback(archive, skip_input);
		archive_read_set_seek_callback(archive, seek_input);
	}
	if (archive_read_set_callback_data(archive, unpacker->input) != ARCHIVE_OK)
		return fail_memory(error);
	return archive_read_open1(archive) == ARCHIVE_OK || fail_unpacking(unpacker, 0, error);
}

static bool is_printable(struct bytes text)
{
	uint32_t c;
	for (size_t length; (length = utf8_decode(text, &c)) && c >= ' ' && c != 0x7f;)
		text = bytes_from(text, length);
	return !text.size;
}

// No checksum covers the type of a zip member. pip ignores it, while libarchive withholds the
// contents of anything but a regular file, or takes them for the target of a link.
static bool hides_contents(struct archive *archive, struct archive_entry *entry)
{
	if (archive_format(archive) != ARCHIVE_FORMAT_ZIP ||
	    archive_entry_filetype(entry) == AE_IFREG)
		return false;
	const char *target = archive_entry_symlink(entry);
	return archive_entry_size(entry) > 0 || (target && !is_printable(bytes_of(target)));
}

bool unpacker_walk(struct unpacker *unpacker, const struct archive_visitor *visitor, bool unnamed,
		   struct error *error)
{
	struct archive *archive = unpacker->archive;
	bool sound = true;
	if (!open_archive(unpacker, error))
		return false;

	while (!unpacker->gave_up) {
		struct archive_entry *entry;
		int status = archive_read_next_header(archive, &entry);
		if (status == ARCHIVE_EOF)
			return sound;
		if (status != ARCHIVE_OK && status != ARCHIVE_WARN) {
			if (sound)
				sound = fail_unpacking(
					unpacker, (uint64_t)archive_read_header_position(archive),
					error);
			// After a bad tar header, libarchive looks for the next one.
			if (status == ARCHIVE_RETRY)
				continue;
			return false;
		}

		const char *name = archive_entry_pathname(entry);
		name = name ? name : "(unreadable name)";
		while (text_starts_with(name, "./"))
			name += 2;
		if (unnamed)
			visit_member(unpacker, visitor, NULL);
		else if (hides_contents(archive, entry))
			sound = fail_damaged(error, NO_OFFSET,
					     "%s has contents, but is not marked as a file", name);
		else if (archive_entry_filetype(entry) == AE_IFREG &&
			 !archive_entry_hardlink(entry) &&
			 visitor->wants(visitor->context, unpacker->members, name))
			visit_member(unpacker, visitor, name);
		unpacker->members++;
	}
	return unnamed || fail_damaged(error, unpacker->input->offset,
				       "the members after this point could not be read");
}
