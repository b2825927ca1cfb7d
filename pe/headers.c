#include "pe/headers.h"

#include <inttypes.h>

#define LARGEST_HEADERS (64 * MIB)

enum {
	FILE_HEADER_BYTES = 20,
	BIG_HEADER_BYTES = 56,
	DOS_HEADER_BYTES = 64,
	PE_OFFSET_FIELD = 0x3c,
	IS_DLL = 0x2000,
	PE32_MAGIC = 0x10b,
	PE32_PLUS_MAGIC = 0x20b,
};

// Where the file keeps its symbols, and where the header says so.
struct symbol_table {
	size_t offset_field;
	uint64_t row_bytes;
	size_t directories_at, directories_bytes; // an image's data directories, with their count
};

bool coff_is_big_object(struct bytes head)
{
	struct bytes class_id =
		LITERAL("\xc7\xa1\xba\xd1\xee\xba\xa9\x4b\xaf\x20\xfa\xf6\x6a\xa4\xdc\xb8");
	return bytes_u32(head, 0) == 0xffff0000 && bytes_u16(head, 4) >= 2 &&
	       bytes_starts_with(bytes_from(head, 12), class_id);
}

static bool load_front(const struct source *source, uint64_t size, struct coff_headers *headers,
		       struct error *error)
{
	if (size > LARGEST_HEADERS)
		return fail_damaged(error, 0, "the headers claim %" PRIu64 " bytes", size);
	return source_load(source, 0, size, &headers->copy, error);
}

static bool find_directories(struct bytes front, size_t optional_at, size_t optional_bytes,
			     struct coff_headers *headers, struct symbol_table *symbols,
			     struct error *error)
{
	unsigned magic = bytes_u16(front, optional_at);
	size_t count_field = magic == PE32_MAGIC ? 92 : 108;
	if ((magic != PE32_MAGIC && magic != PE32_PLUS_MAGIC) || optional_bytes < count_field + 4)
		return fail_damaged(error, optional_at, "the PE optional header is not valid");
	headers->is_wide = magic == PE32_PLUS_MAGIC;
	symbols->directories_at = optional_at + count_field;
	symbols->directories_bytes = optional_bytes - count_field;
	return true;
}

static bool read_file_header(const struct source *source, struct coff_headers *headers,
			     struct symbol_table *symbols, struct error *error)
{
	if (!load_front(source, MAX(MIN(source->size, DOS_HEADER_BYTES), FILE_HEADER_BYTES),
			headers, error))
		return false;
	struct bytes front = buffer_view(&headers->copy);
	if (coff_is_big_object(front)) {
		headers->machine = bytes_u16(front, 6);
		headers->section_count = bytes_u32(front, 44);
		headers->table_offset = BIG_HEADER_BYTES;
		*symbols = (struct symbol_table){.offset_field = 48, .row_bytes = 20};
		return true;
	}

	headers->is_image = bytes_starts_with(front, LITERAL("MZ"));
	uint64_t at = headers->is_image ? (uint64_t)bytes_u32(front, PE_OFFSET_FIELD) + 4 : 0;
	if (!load_front(source, at + FILE_HEADER_BYTES + 2, headers, error))
		return false;
	front = buffer_view(&headers->copy);
	if (headers->is_image && (at < DOS_HEADER_BYTES + 4 || bytes_u32(front, at - 4) != 0x4550))
		return fail_damaged(error, at - 4, "the PE signature is missing");
	size_t optional_bytes = bytes_u16(front, at + 16);
	headers->machine = bytes_u16(front, at);
	headers->section_count = bytes_u16(front, at + 2);
	headers->is_dll = bytes_u16(front, at + 18) & IS_DLL;
	headers->table_offset = (size_t)at + FILE_HEADER_BYTES + optional_bytes;
	*symbols = (struct symbol_table){.offset_field = (size_t)at + 8, .row_bytes = 18};
	return !headers->is_image || find_directories(front, (size_t)at + FILE_HEADER_BYTES,
						      optional_bytes, headers, symbols, error);
}

static bool load_strings(const struct source *source, struct bytes front,
			 const struct symbol_table *symbols, struct buffer *strings,
			 struct error *error)
{
	uint64_t table = bytes_u32(front, symbols->offset_field);
	uint64_t at = table + bytes_u32(front, symbols->offset_field + 4) * symbols->row_bytes;
	if (!table)
		return true;
	if (!source_load(source, at, 4, strings, error))
		return false;
	uint32_t size = MAX(bytes_u32(buffer_view(strings), 0), 4);
	if (size > LARGEST_HEADERS)
		return fail_damaged(error, at, "the string table claims %" PRIu32 " bytes", size);
	return source_load(source, at, size, strings, error);
}

bool coff_long_name_offset(struct bytes field, uint64_t *offset)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	struct bytes rest = bytes_until(field, '\0');
	if (rest.size + bytes_trailing_zeros(field) != field.size)
		return false;
	if (!bytes_take(&rest, "//"))
		return bytes_take(&rest, "/") && bytes_take_number(&rest, offset) && !rest.size;
	*offset = 0;
	for (size_t i = 0; i < rest.size; i++) {
		const char *digit = strchr(digits, rest.data[i]);
		if (!digit)
			return false;
		*offset = *offset * 64 + (uint64_t)(digit - digits);
	}
	return rest.size > 0;
}

static void mend_sections(struct coff_headers *headers, size_t strings_size)
{
	for (uint32_t index = 0; index < headers->section_count; index++) {
		size_t at = headers->table_offset + (size_t)index * COFF_SECTION_BYTES;
		struct bytes row = coff_section_row(headers, index);
		uint64_t offset;
		headers->extent =
			MAX(headers->extent, (uint64_t)bytes_u32(row, 20) + bytes_u32(row, 16));
		if (row.data[0] != '/' || (coff_long_name_offset(bytes_slice(row, 0, 8), &offset) &&
					   offset >= 4 && offset < strings_size))
			continue;
		headers->copy.data[at] = '?';
		// Stripping an image drops its string table and leaves such names behind.
		if (!headers->is_image && !headers->damage.kind)
			error_set(&headers->damage, ERROR_DAMAGED, at,
				  "the name of section %" PRIu32 " lies outside the string table",
				  index + 1);
	}
}

static void keep_directories(struct coff_headers *headers, const struct symbol_table *symbols)
{
	struct bytes table = bytes_slice(buffer_view(&headers->copy), symbols->directories_at,
					 symbols->directories_bytes);
	for (size_t i = 0; i < MIN(bytes_u32(table, 0), COUNT_OF(headers->directories)); i++)
		headers->directories[i] = (struct data_directory){bytes_u32(table, 4 + 8 * i),
								  bytes_u32(table, 8 + 8 * i)};
}

bool coff_headers_read(const struct source *source, struct coff_headers *headers,
		       struct error *error)
{
	struct symbol_table symbols;
	AUTO_BUFFER strings = {0};
	if (!read_file_header(source, headers, &symbols, error) ||
	    !load_front(source,
			headers->table_offset +
				(uint64_t)headers->section_count * COFF_SECTION_BYTES,
			headers, error))
		return false;
	if (!load_strings(source, buffer_view(&headers->copy), &symbols, &strings,
			  &headers->damage))
		strings.size = 0;
	headers->has_symbols = bytes_u32(buffer_view(&headers->copy), symbols.offset_field);
	mend_sections(headers, strings.size);
	keep_directories(headers, &symbols);

	// The copy has no symbols, and its string table follows the section table.
	size_t strings_at = headers->copy.size;
	if (!buffer_append(&headers->copy, buffer_view(&strings)) ||
	    !buffer_append(&headers->copy, LITERAL("\0\0\0\0\0")))
		return fail_memory(error);
	uint8_t *copy = headers->copy.data;
	store_little_endian(copy + strings_at, 4, headers->copy.size - strings_at);
	store_little_endian(copy + symbols.offset_field, 4, strings_at);
	store_little_endian(copy + symbols.offset_field + 4, 4, 0);
	// LLVM would follow the data directories into bytes that the copy does not have.
	memset(copy + symbols.directories_at, 0, symbols.directories_bytes);
	return true;
}

void coff_headers_release(struct coff_headers *headers)
{
	buffer_release(&headers->copy);
}

struct bytes coff_section_row(const struct coff_headers *headers, uint32_t index)
{
	return bytes_slice(buffer_view(&headers->copy),
			   headers->table_offset + (uint64_t)index * COFF_SECTION_BYTES,
			   COFF_SECTION_BYTES);
}
