// tar and cpio.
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
