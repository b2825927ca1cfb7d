// tar, and the compressors that libarchive checks well.
#include "archive/unpacker.h"

bool walk_tar(struct reader *input, const struct archive_visitor *visitor, struct error *error)
{
	AUTO_UNPACKER unpacker = {0};
	if (!unpacker_create(input, &unpacker, error))
		return false;
	archive_read_support_format_tar(unpacker.archive);
	// Otherwise a header that was overwritten with zeros would end the archive early.
	archive_read_set_format_option(unpacker.archive, "tar", "read_concatenated_archives", "1");
	if (!unpacker_walk(&unpacker, visitor, false, error))
		return false;

	// libarchive takes a file that stops between two members as complete.
	la_int64_t last_header = archive_read_header_position(unpacker.archive);
	if (archive_filter_bytes(unpacker.archive, 0) == last_header)
		return fail_damaged(error, (uint64_t)last_header,
				    "cut short: the tar archive has no end mark");
	return true;
}

static bool walk_filtered(int (*support_filter)(struct archive *), struct reader *input,
			  const struct archive_visitor *visitor, struct error *error)
{
	AUTO_UNPACKER unpacker = {0};
	if (!unpacker_create(input, &unpacker, error))
		return false;
	// Anything but OK means that libarchive would run an outside program.
	if (support_filter(unpacker.archive) != ARCHIVE_OK)
		return fail(error, ERROR_UNSUPPORTED, 0, "this libarchive lacks the decompressor");
	archive_read_support_format_raw(unpacker.archive);
	archive_read_support_format_empty(unpacker.archive);
	if (!unpacker_walk(&unpacker, visitor, true, error))
		return false;
	// With no filter at work, the "contents" were the input over again.
	if (archive_filter_count(unpacker.archive) < 2)
		return fail_damaged(error, 0, "the compressed stream has a bad header");
	return true;
}

bool walk_bzip2(struct reader *input, const struct archive_visitor *visitor, struct error *error)
{
	return walk_through_lbzip2(input, visitor) ||
	       walk_filtered(archive_read_support_filter_bzip2, input, visitor, error);
}

bool walk_xz(struct reader *input, const struct archive_visitor *visitor, struct error *error)
{
	return walk_filtered(archive_read_support_filter_xz, input, visitor, error);
}

bool walk_zstd(struct reader *input, const struct archive_visitor *visitor, struct error *error)
{
	return walk_filtered(archive_read_support_filter_zstd, input, visitor, error);
}
