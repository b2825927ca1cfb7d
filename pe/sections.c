#include "pe/sections.h"

enum {
	NAME_BYTES = 8,
	VIRTUAL_SIZE_FIELD = 8,
	SIZE_FIELD = 16,
	OFFSET_FIELD = 20,
	CHARACTERISTICS_FIELD = 36,
	SECTION_IS_CODE = 0x20,
	SECTION_IS_DISCARDABLE = 0x02000000,
	SECTION_IS_EXECUTABLE = 0x20000000,
};

bool coff_add_section(struct bytes row, const char *name, struct section section,
		      struct layout *layout)
{
	// A name that fills its eight bytes has no NUL. Linkers drop whatever follows a '$'.
	struct bytes text = {(const uint8_t *)name,
			     name ? strnlen(name, row.data[0] == '/' ? 256 : NAME_BYTES) : 0};
	text = bytes_until(text, '$');
	uint32_t not_data = SECTION_IS_CODE | SECTION_IS_EXECUTABLE | SECTION_IS_DISCARDABLE;
	section.is_data = !(bytes_u32(row, CHARACTERISTICS_FIELD) & not_data) ||
			  bytes_starts_with(text, LITERAL(".llvm.of"));
	return layout_add(layout, &text, section);
}

// The copy's string table follows the last row, holds every long name, and ends in a NUL.
static const char *name_in(const struct coff_headers *headers, struct bytes row)
{
	size_t strings =
		headers->table_offset + (size_t)headers->section_count * COFF_SECTION_BYTES;
	uint64_t offset = 0;
	bool is_long = coff_long_name_offset(bytes_slice(row, 0, NAME_BYTES), &offset);
	return (const char *)(is_long ? headers->copy.data + strings + offset : row.data);
}

bool coff_list_sections_alone(const struct coff_headers *headers, struct layout *layout,
			      struct error *error)
{
	for (uint32_t index = 0; index < headers->section_count; index++) {
		struct bytes row = coff_section_row(headers, index);
		struct section section = {.offset = bytes_u32(row, OFFSET_FIELD),
					  .size = bytes_u32(row, SIZE_FIELD)};
		// In an image, the size in the file is rounded up.
		if (headers->is_image)
			section.size = MIN(section.size, bytes_u32(row, VIRTUAL_SIZE_FIELD));
		if (section.offset && section.size &&
		    !coff_add_section(row, name_in(headers, row), section, layout))
			return fail_memory(error);
	}
	return true;
}
