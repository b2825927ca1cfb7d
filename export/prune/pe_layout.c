// A PE section may be shorter in the file than in memory, so only offsets in the file change.
#include "export/prune/program.h"
#include "pe/headers.h"

// In the optional header of a 64-bit image, and in a row of the section table.
enum { IMAGE_BASE_AT = 24, FILE_ALIGNMENT_AT = 36, CHECKSUM_AT = 64 };
enum { ADDRESS_AT = 12, RAW_SIZE_AT = 16, RAW_OFFSET_AT = 20 };
enum { RELOCATIONS = 5, DEBUG = 6 };

struct pe_file {
	struct coff_headers headers;
	uint64_t optional_at, base;
};

static void pe_file_release(struct pe_file *pe)
{
	coff_headers_release(&pe->headers);
}

static bool pe_file_read(const struct source *source, struct pe_file *pe, struct error *error)
{
	enum { SIGNATURE_AND_HEADER = 24 };
	if (!coff_headers_read(source, &pe->headers, error))
		return false;
	struct bytes front = buffer_view(&pe->headers.copy);
	pe->optional_at = (uint64_t)bytes_u32(front, 0x3c) + SIGNATURE_AND_HEADER;
	pe->base = bytes_u64(front, pe->optional_at + IMAGE_BASE_AT);
	if (!pe->headers.is_wide || pe->headers.damage.kind)
		return fail_layout(error, "it is not a 64-bit image");
	return pe->headers.has_symbols || pe->headers.extent >= source->size ||
	       fail_layout(error, "data follows its last section, which may be a signature");
}

static struct span span_of(const struct pe_file *pe, uint32_t index)
{
	struct bytes row = coff_section_row(&pe->headers, index);
	return (struct span){pe->base + bytes_u32(row, ADDRESS_AT), bytes_u32(row, RAW_OFFSET_AT),
			     bytes_u32(row, RAW_SIZE_AT)};
}

// *offset gets its place in the file.
static bool load_directory(const struct pe_file *pe, const struct program *program,
			   const struct source *source, size_t which, struct buffer *into,
			   uint64_t *offset, struct error *error)
{
	struct data_directory directory = pe->headers.directories[which];
	*offset = program_offset_of(program, pe->base + directory.address);
	return !directory.size || source_load(source, *offset, directory.size, into, error);
}

static bool find_pointers(const struct pe_file *pe, const struct source *source,
			  struct program *program, struct error *error)
{
	enum { BLOCK_HEADER_BYTES = 8, WHOLE_ADDRESS = 10 };
	AUTO_BUFFER table = {0};
	AUTO_READER words = reader_of_source(source);
	if (!load_directory(pe, program, source, RELOCATIONS, &table, &(uint64_t){0}, error))
		return false;
	for (struct bytes rest = buffer_view(&table); bytes_u32(rest, 4) >= BLOCK_HEADER_BYTES;
	     rest = bytes_from(rest, bytes_u32(rest, 4)))
		for (size_t at = BLOCK_HEADER_BYTES; at < MIN(bytes_u32(rest, 4), rest.size);
		     at += 2)
			if (bytes_u16(rest, at) >> 12 == WHOLE_ADDRESS &&
			    !program_add_stored_pointer(program,
							pe->base + bytes_u32(rest, 0) +
								(bytes_u16(rest, at) & 0xfffU),
							&words, error))
				return false;
	return true;
}

static bool read_pe(const struct source *source, struct program *program, struct error *error)
{
	AUTO(pe_file_release) struct pe_file pe = {0};
	if (!pe_file_read(source, &pe, error))
		return false;
	for (uint32_t i = 0; i < pe.headers.section_count; i++) {
		struct bytes row = coff_section_row(&pe.headers, i);
		struct span span = span_of(&pe, i);
		vector_add(&program->mapped, span);
		if (span.size && (bytes_starts_with(row, LITERAL(".nv_fatb")) ||
				  bytes_starts_with(row, LITERAL("__nv_rel"))))
			vector_add(&program->sections, (struct code_section){span, .number = i});
		else if (bytes_starts_with(row, LITERAL(".nvFatBi")) &&
			 !program_add_wrappers(program, source, span, error))
			return false;
	}
	return find_pointers(&pe, source, program, error);
}

static uint64_t size_in_file(const struct code_section *section, uint64_t unit)
{
	uint64_t rest = unit ? section->used % unit : 0;
	return MIN(section->used + (rest ? unit - rest : 0), section->span.size);
}

static void patch_offset(const struct program *program, uint64_t unit, uint64_t place, uint64_t old,
			 struct splice *splice)
{
	uint64_t value = old;
	vector_each (section, &program->sections)
		if (old >= section->span.offset + section->span.size)
			value -= section->span.size - size_in_file(section, unit);
	splice_patch(splice, place, sizeof(uint32_t), value);
}

static bool write_pe(struct program *program, const move_list *moves UNUSED, struct splice *splice,
		     struct error *error)
{
	enum { DEBUG_ROW_BYTES = 28, DEBUG_OFFSET_AT = 24, SYMBOLS_BEFORE_OPTIONAL = 12 };
	AUTO(pe_file_release) struct pe_file pe = {0};
	AUTO_BUFFER debug = {0};
	uint64_t debug_at;
	uint32_t symbols;
	if (!pe_file_read(&splice->old, &pe, error) ||
	    !load_directory(&pe, program, &splice->old, DEBUG, &debug, &debug_at, error) ||
	    !source_read(&splice->old, pe.optional_at - SYMBOLS_BEFORE_OPTIONAL, &symbols,
			 sizeof(symbols), error))
		return false;
	uint64_t unit =
		bytes_u32(buffer_view(&pe.headers.copy), pe.optional_at + FILE_ALIGNMENT_AT);
	// Only a driver's is tested.
	splice_patch(splice, pe.optional_at + CHECKSUM_AT, sizeof(uint32_t), 0);
	patch_offset(program, unit, pe.optional_at - SYMBOLS_BEFORE_OPTIONAL, symbols, splice);
	for (size_t at = DEBUG_OFFSET_AT; at < debug.size; at += DEBUG_ROW_BYTES)
		patch_offset(program, unit, debug_at + at, bytes_u32(buffer_view(&debug), at),
			     splice);
	for (uint32_t i = 0; i < pe.headers.section_count; i++)
		patch_offset(program, unit,
			     pe.headers.table_offset + (uint64_t)i * COFF_SECTION_BYTES +
				     RAW_OFFSET_AT,
			     span_of(&pe, i).offset, splice);
	vector_each (section, &program->sections) {
		if (section->span.offset < splice->taken)
			return fail_layout(error, "its sections overlap");
		splice_patch(splice,
			     pe.headers.table_offset + section->number * COFF_SECTION_BYTES +
				     RAW_SIZE_AT,
			     sizeof(uint32_t), size_in_file(section, unit));
		splice_section(splice, section, size_in_file(section, unit));
	}
	return true;
}

const struct program_format pe_program = {read_pe, write_pe};
