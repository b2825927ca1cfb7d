// tar and cpio.
#include "archive/unpacker.h"

// After its end mark, a tar is filled up to a whole record: of 10 KiB, or a power of two.
static bool is_padding(uint64_t zeros, uint64_t size)
{
	enum { END_MARK = 1024, USUAL_RECORD = 10240 };
	return zeros < END_MARK + MAX(USUAL_RECORD, MIN(size & -size, 4 * MIB));
}

bool walk_tar(struct reader *input, const struct archive_visitor *visitor, struct error *error)
{
	AUTO_UNPACKER unpacker = {0};
	if (!unpacker_create(input, &unpacker, error))
		return false;
	archive_read_support_format_tar(unpacker.archive);
	if (visitor->may_lack_end)
		archive_read_support_format_empty(unpacker.archive);
	// Otherwise a header that was overwritten with zeros would end the archive early.
	archive_read_set_format_option(unpacker.archive, "tar", "read_concatenated_archives", "1");
	if (!unpacker_walk(&unpacker, visitor, false, error))
		return false;

	// libarchive takes a file that stops between two members as complete.
	uint64_t end = (uint64_t)archive_read_header_position(unpacker.archive);
	uint64_t size = (uint64_t)archive_filter_bytes(unpacker.archive, 0);
	if (size == end && !visitor->may_lack_end)
		return fail_damaged(error, end, "cut short: the tar archive has no end mark");
	return is_padding(size - end, size) ||
	       fail_curable(error, REMEDY_DOWNLOAD, ERROR_DAMAGED, end,
			    "the rest of the tar archive is zeros, as in an unfinished download");
}

bool walk_cpio(struct reader *input, const struct archive_visitor *visitor, struct error *error)
{
	AUTO_UNPACKER unpacker = {0};
	if (!unpacker_create(input, &unpacker, error))
		return false;
	archive_read_support_format_cpio(unpacker.archive);
	unpacker.warning_is_damage = true; // it only warns when it skips to the next header
	unpacker.longest_header = 16 * MIB;
	if (!unpacker_walk(&unpacker, visitor, false, error))
		return false;

	// libarchive stops at the first trailer, but an initramfs has another archive behind it.
	uint64_t end = (uint64_t)archive_filter_bytes(unpacker.archive, 0);
	return !unpacker_leaves_data(&unpacker, end) ||
	       fail(error, ERROR_UNSUPPORTED, end, "more data follows the end of the cpio archive");
}
