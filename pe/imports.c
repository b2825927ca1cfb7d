#include "pe/imports.h"

#include "pe/headers.h"

#define MOST_LIBRARIES 256
#define LONGEST_NAME 128
#define LARGEST_NAME_AREA (16 * MIB)
#define MOST_EXPORTS 65536

enum directory { EXPORTS = 0, IMPORTS = 1, DELAYED_IMPORTS = 13 };

enum {
	IMPORT_BYTES = 20,
	IMPORT_NAME_FIELD = 12,
	IMPORT_ADDRESSES_FIELD = 16,
	DELAYED_BYTES = 32,
	DELAYED_NAME_FIELD = 4,
	EXPORT_COUNT_FIELD = 24,
	EXPORT_NAMES_FIELD = 32,
	HINT_BYTES = 2,
};

struct image {
	const struct source *source;
	struct coff_headers headers;
};

static void image_release(struct image *image)
{
	coff_headers_release(&image->headers);
}

static bool image_open(struct image *image)
{
	struct error ignored;
	return coff_headers_read(image->source, &image->headers, &ignored) &&
	       image->headers.is_image;
}

// Up to `most` bytes that would lie at this address in memory.
static bool load(const struct image *image, uint64_t address, uint64_t most, struct buffer *into)
{
	struct error ignored;
	for (uint32_t index = 0; address && index < MIN(image->headers.section_count, 96);
	     index++) {
		struct bytes row = coff_section_row(&image->headers, index);
		uint64_t inside = address - bytes_u32(row, 12);
		uint32_t size = bytes_u32(row, 16);
		if (inside < size)
			return source_load(image->source, bytes_u32(row, 20) + inside,
					   MIN(most, size - inside), into, &ignored);
	}
	return false;
}

static void list_libraries(const struct image *image, enum directory directory, size_t row_bytes,
			   size_t name_field, string_list *names)
{
	AUTO_BUFFER rows = {0};
	AUTO_BUFFER name = {0};
	if (!load(image, image->headers.directories[directory].address, MOST_LIBRARIES * row_bytes,
		  &rows))
		return;
	uint32_t address;
	for (size_t at = name_field; (address = bytes_u32(buffer_view(&rows), at)); at += row_bytes)
		if (load(image, address, LONGEST_NAME, &name))
			string_list_take(names, string_from(bytes_until(buffer_view(&name), '\0')));
}

void pe_read_imports(const struct source *source, struct layout *layout)
{
	AUTO(image_release) struct image image = {.source = source};
	if (!image_open(&image))
		return;
	list_libraries(&image, IMPORTS, IMPORT_BYTES, IMPORT_NAME_FIELD, &layout->needed);
	list_libraries(&image, DELAYED_IMPORTS, DELAYED_BYTES, DELAYED_NAME_FIELD,
		       &layout->loading.delayed);
	layout->loading.is_program = !image.headers.is_dll;
}

// Linkers put the names behind the directory that points to them.
struct area {
	uint32_t address;
	struct buffer bytes;
};

static void area_release(struct area *area)
{
	buffer_release(&area->bytes);
}

// Empty if the address is outside it.
static struct bytes area_at(const struct area *area, uint64_t address)
{
	return bytes_from(buffer_view(&area->bytes), address - area->address);
}

static bool read_exports(const struct image *image, struct symbols *symbols)
{
	const struct data_directory *directory = &image->headers.directories[EXPORTS];
	AUTO(area_release) struct area area = {.address = directory->address};
	if (!area.address)
		return true;
	if (!load(image, area.address, MIN(directory->size, LARGEST_NAME_AREA), &area.bytes))
		return false;
	struct bytes header = area_at(&area, area.address);
	struct bytes names = area_at(&area, bytes_u32(header, EXPORT_NAMES_FIELD));
	uint32_t count = bytes_u32(header, EXPORT_COUNT_FIELD);
	for (uint64_t index = 0; index < count; index++) {
		struct bytes name = area_at(&area, bytes_u32(names, 4 * index));
		if (index >= MOST_EXPORTS || !name.size || !symbols_export(symbols, name))
			return false;
	}
	return true;
}

static bool read_imports_from(const struct area *area, struct bytes row, size_t word,
			      struct symbols *symbols)
{
	struct bytes library = area_at(area, bytes_u32(row, IMPORT_NAME_FIELD));
	uint32_t lookups = bytes_u32(row, 0);
	struct bytes table =
		area_at(area, lookups ? lookups : bytes_u32(row, IMPORT_ADDRESSES_FIELD));
	if (!library.size || !table.size)
		return false;
	for (uint64_t lookup; (lookup = bytes_field(table, 0, word));
	     table = bytes_from(table, word)) {
		// One that goes by its number counts too, so that the work is bounded.
		bool has_no_name = lookup >> (8 * word - 1);
		struct bytes name = has_no_name ? LITERAL("") : area_at(area, lookup + HINT_BYTES);
		if ((!has_no_name && !name.size) || !symbols_import(symbols, name, library))
			return false;
	}
	return true;
}

static bool read_imported_symbols(const struct image *image, struct symbols *symbols)
{
	AUTO(area_release)
	struct area area = {.address = image->headers.directories[IMPORTS].address};
	if (!area.address)
		return true;
	if (!load(image, area.address, LARGEST_NAME_AREA, &area.bytes))
		return false;
	struct bytes rows =
		bytes_slice(buffer_view(&area.bytes), 0, (size_t)MOST_LIBRARIES * IMPORT_BYTES);
	for (; bytes_u32(rows, IMPORT_NAME_FIELD); rows = bytes_from(rows, IMPORT_BYTES))
		if (!read_imports_from(&area, rows, image->headers.is_wide ? 8 : 4, symbols))
			return false;
	return true;
}

void pe_read_symbols(const struct source *source, struct load_info *loading)
{
	AUTO(image_release) struct image image = {.source = source};
	AUTO(symbols_release) struct symbols symbols = {0};
	if (image_open(&image) && read_exports(&image, &symbols) &&
	    read_imported_symbols(&image, &symbols))
		load_info_keep_symbols(loading, &symbols);
}
