#include "archive/unpacker.h"

#include <archive_entry.h>
#include <errno.h>
#include <stdio.h>

#include "base/relay.h"
#include "base/text.h"

static la_ssize_t read_input(struct archive *archive, void *context, const void **block)
{
	struct unpacker *unpacker = context;
	struct reader *input = unpacker->input;
	if (unpacker->longest_header &&
	    unpacker->given > unpacker->header_start + unpacker->longest_header) {
		unpacker->header_overran = true;
		return ARCHIVE_FATAL;
	}
	// A short read after a seek: a walk that skips members touches only their headers.
	reader_peek(input, 1, input->window.size ? READER_CHUNK : 2 * KIB);
	struct bytes next = reader_next(input, UINT64_MAX);
	*block = next.data;
	unpacker->given += next.size;
	if (bytes_trailing_zeros(next) < next.size)
		unpacker->data_end = unpacker->given - bytes_trailing_zeros(next);
	if (next.size || !reader_failed(input))
		return (la_ssize_t)next.size;
	archive_set_error(archive, EIO, "%s", input->error.message);
	return ARCHIVE_FATAL;
}

static la_int64_t skip_input(struct archive *archive UNUSED, void *context, la_int64_t count)
{
	struct unpacker *unpacker = context;
	uint64_t skipped = reader_skip(unpacker->input, (uint64_t)count);
	unpacker->given += skipped;
	return (la_int64_t)skipped;
}

static la_int64_t seek_input(struct archive *archive UNUSED, void *context, la_int64_t offset,
			     int whence)
{
	struct reader *input = ((struct unpacker *)context)->input;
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

bool unpacker_leaves_data(const struct unpacker *unpacker, uint64_t consumed)
{
	if (unpacker->data_end > consumed)
		return true;
	for (struct bytes rest; (rest = reader_next(unpacker->input, UINT64_MAX)).size;)
		if (bytes_leading_zeros(rest) < rest.size)
			return true;
	return false;
}

static bool fail_unpacking(const struct unpacker *unpacker, uint64_t offset, struct error *error)
{
	const struct error *cause = &unpacker->input->error;
	if (cause->kind)
		return fail(error, cause->kind, offset, "%s", cause->message);
	if (unpacker->header_overran)
		return fail_damaged(error, offset,
				    "cannot unpack: a header runs on for over %zu MiB",
				    (size_t)(unpacker->longest_header / MIB));
	const char *text = archive_error_string(unpacker->archive);
	struct bytes reason = text_trim(bytes_of(text ? text : "no reason given"));
	// libarchive gives the same code to a length that it does not believe.
	if (archive_errno(unpacker->archive) == ENOMEM &&
	    !bytes_starts_with(reason, LITERAL("Rejecting")))
		return fail_memory(error);
	if (bytes_find(reason, LITERAL("requires too much memory")) != NOT_FOUND)
		return fail_curable(error, REMEDY_RUN_ZSTD, ERROR_UNSUPPORTED, offset,
				    "its zstd window is over the 128 MiB that libarchive allows");
	if (bytes_find(reason, LITERAL("ncrypted")) != NOT_FOUND)
		return fail(error, ERROR_UNSUPPORTED, offset, "cannot unpack: it is encrypted");
	if (bytes_find(reason, LITERAL("Unsupported ZIP compression")) != NOT_FOUND)
		return fail_curable(error, REMEDY_RUN_7Z, ERROR_UNSUPPORTED, offset, "%.*s",
				    (int)reason.size, reason.data);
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

static bool is_compressed(const struct unpacker *unpacker)
{
	struct archive *archive = unpacker->archive;
	return unpacker->needs_filter || archive_format(archive) == ARCHIVE_FORMAT_7ZIP ||
	       (archive_format(archive) == ARCHIVE_FORMAT_ZIP &&
		!strstr(archive_format_name(archive), "uncompressed"));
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
			 const char *name, bool is_empty, uint64_t size)
{
	struct member_stream stream = {
		.unpacker = unpacker,
		.meter = expansion_meter_start(visitor->expansion, unpacker->input),
		.status = is_empty ? ARCHIVE_EOF : ARCHIVE_OK,
	};
	struct relay relay = {.pull = pull_member,
			      .context = &stream,
			      .may_use_thread =
				      visitor->may_unpack_ahead && is_compressed(unpacker)};
	AUTO_READER contents = reader_of_stream(relay_pull, &relay);
	contents.stated_size = size;
	visitor->visit(visitor->context,
		       &(struct member){unpacker->members, name, &contents, NULL});
	relay_release(&relay);
	unpacker->stopped_early |= stream.status != ARCHIVE_EOF;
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
	if (archive_read_set_callback_data(archive, unpacker) != ARCHIVE_OK)
		return fail_memory(error);
	if (archive_read_open1(archive) != ARCHIVE_OK)
		return fail_unpacking(unpacker, unpacker->start, error);
	return !unpacker->needs_filter || archive_filter_count(archive) > 1 ||
	       fail_damaged(error, 0, "the compressed stream is cut short, or has a bad header");
}

bool name_is_printable(struct bytes name)
{
	uint32_t c;
	for (size_t length; (length = utf8_decode(name, &c)) && c >= ' ' && c != 0x7f;)
		name = bytes_from(name, length);
	return !name.size;
}

// No checksum covers the type of a zip member. pip ignores it, while libarchive withholds the
// contents of anything but a regular file, or takes them for the target of a link.
static bool hides_contents(struct archive *archive, struct archive_entry *entry)
{
	if (archive_format(archive) != ARCHIVE_FORMAT_ZIP ||
	    archive_entry_filetype(entry) == AE_IFREG)
		return false;
	const char *target = archive_entry_symlink(entry);
	return archive_entry_size(entry) > 0 || (target && !name_is_printable(bytes_of(target)));
}

static const char *without_dots(const char *name)
{
	while (text_starts_with(name, "./"))
		name += 2;
	return name;
}

static void list_member(const struct archive_visitor *visitor, struct archive_entry *entry,
			const char *name)
{
	const char *hard = archive_entry_hardlink(entry);
	const char *symbolic = archive_entry_symlink(entry);
	// GNU tar stores a file that is named twice as a link to itself.
	if (!visitor->list || (hard && text_equal(without_dots(hard), name)))
		return;
	if (hard || symbolic)
		visitor->list(visitor->context, name,
			      hard ? MEMBER_HARD_LINK : MEMBER_SYMBOLIC_LINK,
			      hard ? hard : symbolic);
	else
		visitor->list(visitor->context, name,
			      archive_entry_filetype(entry) == AE_IFDIR ? MEMBER_FOLDER
									: MEMBER_FILE,
			      NULL);
}

// The name under which this entry's bytes are visited, or NULL if they are not.
static const char *name_of_contents(struct archive *archive, struct archive_entry *entry,
				    const char *name)
{
	const char *first_name = archive_entry_hardlink(entry);
	int format = archive_format(archive);
	if (archive_entry_filetype(entry) != AE_IFREG)
		return NULL;
	// In the cpio of an RPM, the bytes of a file with several names come with the last of them.
	if ((format == ARCHIVE_FORMAT_CPIO_SVR4_NOCRC || format == ARCHIVE_FORMAT_CPIO_SVR4_CRC) &&
	    archive_entry_nlink(entry) > 1)
		return archive_entry_size(entry) ? without_dots(first_name ? first_name : name)
						 : NULL;
	return first_name ? NULL : name;
}

// libarchive fails on an empty member of a zip that is compressed with LZMA.
static bool is_empty_lzma(struct archive *archive, struct archive_entry *entry)
{
	return archive_entry_size_is_set(entry) && !archive_entry_size(entry) &&
	       archive_format(archive) == ARCHIVE_FORMAT_ZIP &&
	       strstr(archive_format_name(archive), "lzma");
}

// These have a row for every user number, and an image stores their holes as zeros.
static bool is_table_of_logins(const char *name)
{
	return text_equal(name, "var/log/lastlog") || text_equal(name, "var/log/faillog");
}

static bool take_entry(struct unpacker *unpacker, const struct archive_visitor *visitor,
		       struct archive_entry *entry, struct error *error)
{
	struct archive *archive = unpacker->archive;
	const char *name = archive_entry_pathname(entry);
	name = without_dots(name ? name : "(unreadable name)");
	if (hides_contents(archive, entry))
		return fail_damaged(error, NO_OFFSET,
				    "%s has contents, but is not marked as a file", name);
	list_member(visitor, entry, name);
	name = name_of_contents(archive, entry, name);
	if (name && is_table_of_logins(name)) {
		visitor->expansion->excused_bytes += (uint64_t)archive_entry_size(entry);
		return true;
	}
	if (!name || !visitor->wants(visitor->context, unpacker->members, name))
		return true;
	if (!unpacker->index || !zip_visit_deflated(unpacker, visitor, name))
		visit_member(unpacker, visitor, name, is_empty_lzma(archive, entry),
			     (uint64_t)archive_entry_size(entry));
	return true;
}

// After a failed seek, libarchive's position may be negative.
static uint64_t header_offset(const struct unpacker *unpacker)
{
	return MIN(saturating_add(unpacker->start,
				  (uint64_t)archive_read_header_position(unpacker->archive)),
		   unpacker->input->offset);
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
		bool has_entry = status == ARCHIVE_OK || status == ARCHIVE_WARN;
		if (sound &&
		    (!has_entry || (status == ARCHIVE_WARN && unpacker->warning_is_damage)))
			sound = fail_unpacking(unpacker, header_offset(unpacker), error);
		if (!has_entry) {
			// After a bad tar header, libarchive looks for the next one.
			if (status == ARCHIVE_RETRY)
				continue;
			return false;
		}

		unpacker->header_start = unpacker->given + (uint64_t)archive_entry_size(entry);
		if (unnamed)
			visit_member(unpacker, visitor, NULL, false, 0);
		else if (!take_entry(unpacker, visitor, entry, error))
			sound = false;
		unpacker->members++;
	}
	return unnamed || fail_damaged(error, unpacker->input->offset,
				       "the members after this point could not be read");
}
