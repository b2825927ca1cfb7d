#include "fatbin/offload.h"

enum { HEADER_BYTES = 32, ENTRY_BYTES = 40, MOST_ENTRIES = 256, MOST_STRINGS = 64 };
#define LARGEST_FRONT (64 * KIB) // all that comes before the images

bool offload_binary_read(const struct source *source, uint64_t index, struct offload_binary *binary)
{
	AUTO_BUFFER copy = {0};
	struct error ignored;
	if (!source_load(source, 0, HEADER_BYTES + (index + 1) * ENTRY_BYTES, &copy, &ignored))
		return false;
	struct bytes front = buffer_view(&copy);
	struct bytes entry = bytes_from(front, HEADER_BYTES + index * ENTRY_BYTES);
	uint32_t version = bytes_u32(front, 4);
	uint64_t row_bytes = version == 1 ? 16 : 24;
	uint64_t strings_at = bytes_u64(entry, 8);
	uint64_t string_count = bytes_u64(entry, 16);
	uint64_t first_image = bytes_u64(front, HEADER_BYTES + 24);
	*binary = (struct offload_binary){.size = bytes_u64(front, 8),
					  .entries = version == 1 ? 1 : bytes_u64(front, 24),
					  .image_offset = bytes_u64(entry, 24),
					  .image_size = bytes_u64(entry, 32)};
	if (version < 1 || version > 2 || bytes_u64(front, 16) != HEADER_BYTES ||
	    binary->entries > MOST_ENTRIES || string_count > MOST_STRINGS ||
	    first_image > LARGEST_FRONT ||
	    !range_fits(binary->image_offset, binary->image_size, binary->size) ||
	    !source_load(source, 0, first_image, &copy, &ignored))
		return false;

	front = buffer_view(&copy);
	for (uint64_t i = 0; i < string_count; i++) {
		struct bytes row = bytes_from(bytes_from(front, strings_at), i * row_bytes);
		struct bytes key = bytes_string_at(front, bytes_u64(row, 0));
		struct bytes value = bytes_string_at(front, bytes_u64(row, 8));
		if (bytes_equal(key, LITERAL("triple")))
			binary->is_for_nvidia = bytes_starts_with(value, LITERAL("nvptx"));
		if (bytes_equal(key, LITERAL("arch")) && bytes_take(&value, "sm_"))
			target_take_number(&value, &binary->target);
	}
	return true;
}

bool offload_bundle_is_for_nvidia(struct bytes head)
{
	struct bytes rest = bytes_from(head, OFFLOAD_BUNDLE_MAGIC.size + 8);
	for (uint64_t left = bytes_u64(head, OFFLOAD_BUNDLE_MAGIC.size); left && rest.size;
	     left--) {
		// An offset, a size, and the length of the name.
		struct bytes name = bytes_slice(rest, 24, bytes_u64(rest, 16));
		if (bytes_find(name, LITERAL("-nvptx")) != NOT_FOUND)
			return true;
		rest = bytes_from(rest, 24 + name.size);
	}
	return false;
}
