// What follows the end of a host file. It may be another file, which must not pass unseen.
#include <inttypes.h>

#include "scan/walk/visit.h"

#define LONGEST_PADDING (4 * KIB) // an installer's settings may lie in there too
#define LARGEST_SIGNATURE MIB

static bool skip_to(struct reader *input, struct bytes magic)
{
	struct bytes next = bytes_slice(reader_peek(input, LONGEST_PADDING, 0), 0, LONGEST_PADDING);
	size_t hit = bytes_find(next, magic);
	return hit != NOT_FOUND && reader_skip(input, hit) == hit;
}

static void warn_of_file(uint64_t offset, bool is_7z, struct host_file *file)
{
	struct error warning;
	error_set(&warning, ERROR_UNSUPPORTED, offset, "%s follows its end, and was not read",
		  is_7z ? "a 7z archive" : "another file");
	warning.remedy = is_7z ? REMEDY_RUN_7Z : REMEDY_SEPARATE;
	host_file_add_warning(file, &warning);
}

bool trailer_is_zip(const struct visit *visit, struct reader *input, struct host_file *file)
{
	uint64_t end = input->offset;
	reader_skip(input, bytes_leading_zeros(bytes_slice(reader_peek(input, LONGEST_PADDING, 0),
							   0, LONGEST_PADDING)));
	if (!reader_peek(input, 1, 0).size)
		return false;
	struct content content = content_recognise(input);
	bool is_file = content.type != CONTENT_OTHER;
	if ((!is_file || content.archive == &zip_format) && skip_to(input, ZIP_MAGIC))
		return true;
	bool is_7z = skip_to(input, SEVEN_ZIP_MAGIC);
	if (is_file || is_7z) {
		warn_of_file(input->offset, is_7z, file);
		return false;
	}
	// In an image, such programs carry the heap of their language.
	uint64_t size = reader_skip(input, UINT64_MAX);
	struct error warning;
	if (size > LARGEST_SIGNATURE && !visit->is_in_layer) {
		error_set(&warning, ERROR_UNSUPPORTED, end,
			  "%" PRIu64 " bytes of an unknown form follow its end, as in an installer",
			  size);
		warning.remedy = REMEDY_UNPACK;
		host_file_add_warning(file, &warning);
	}
	return false;
}
