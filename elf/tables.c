#include "elf/tables.h"

#include <inttypes.h>

#define LARGEST_TABLE (256 * MIB)

void tables_release(struct tables *tables)
{
	elf_end(tables->elf);
	buffer_release(&tables->copy);
}

void tables_note_fault(struct tables *tables, const struct error *fault)
{
	if (!tables->fault.kind)
		tables->fault = *fault;
}

static void patch_header(struct tables *tables, size_t at, size_t width, uint64_t value)
{
	if (tables->big_endian)
		value = __builtin_bswap64(value) >> (64 - 8 * width);
	store_little_endian(tables->copy.data + at, width, value);
}

bool tables_read_header(struct tables *tables, struct error *error)
{
	if (!source_load(tables->source, 0, EI_NIDENT, &tables->copy, error))
		return false;
	tables->wide = tables->copy.data[EI_CLASS] == ELFCLASS64;
	tables->big_endian = tables->copy.data[EI_DATA] == ELFDATA2MSB;
	if (!source_load(tables->source, 0, SIZE_OF(tables, Ehdr), &tables->copy, error))
		return false;

	// With the header alone, libelf must not look for the tables.
	uint8_t alone[sizeof(Elf64_Ehdr)] __attribute__((aligned(8)));
	memcpy(alone, tables->copy.data, tables->copy.size);
	size_t table_field = OFFSET_OF(tables, Ehdr, e_shoff);
	size_t count_field = OFFSET_OF(tables, Ehdr, e_shnum);
	memset(alone + table_field, 0, word_size(tables));
	memset(alone + count_field, 0, 2);
	Elf *elf = elf_open_memory((struct bytes){alone, tables->copy.size});
	bool valid = elf && gelf_getehdr(elf, &tables->header);
	elf_end(elf);
	if (!valid)
		return fail_damaged(error, 0, "the ELF header is not valid");
	struct bytes header = buffer_view(&tables->copy);
	tables->header.e_shoff =
		elf_field(header, table_field, word_size(tables), tables->big_endian);
	tables->header.e_shnum = (uint16_t)elf_field(header, count_field, 2, tables->big_endian);
	return true;
}

bool tables_load(const struct tables *tables, const char *what, uint64_t offset, uint64_t count,
		 size_t row_size, struct buffer *into, struct error *error)
{
	uint64_t size = count <= UINT32_MAX ? count * row_size : UINT64_MAX;
	if (!range_fits(offset, size, tables->source->size))
		return fail_damaged(
			error, offset,
			"cut short: the %s should be here, but the file has only %" PRIu64 " bytes",
			what, tables->source->size);
	if (size > LARGEST_TABLE)
		return fail_damaged(error, offset, "the %s claims %" PRIu64 " bytes", what, size);
	return source_load(tables->source, offset, size, into, error);
}

// Appends a table to the copy, and returns its new offset; 0 if it cannot be read.
static uint64_t copy_table(struct tables *tables, const char *what, uint64_t offset, uint64_t count,
			   size_t row_size, size_t claimed_row_size)
{
	AUTO_BUFFER rows = {0};
	struct error fault;
	uint64_t moved_to = tables->copy.size;
	if (claimed_row_size != row_size)
		error_set(&fault, ERROR_DAMAGED, offset, "the %s has rows of %zu bytes", what,
			  claimed_row_size);
	else if (tables_load(tables, what, offset, count, row_size, &rows, &fault) &&
		 (buffer_append(&tables->copy, buffer_view(&rows)) || fail_memory(&fault)))
		return moved_to;
	tables_note_fault(tables, &fault);
	return 0;
}

// From 65,280 sections on, the count stands in the first row.
static uint64_t count_sections(struct tables *tables)
{
	AUTO_BUFFER row = {0};
	struct error fault;
	if (tables->header.e_shnum || !tables->header.e_shoff)
		return tables->header.e_shnum;
	if (tables_load(tables, "section table", tables->header.e_shoff, 1, SIZE_OF(tables, Shdr),
			&row, &fault))
		return elf_field(buffer_view(&row), OFFSET_OF(tables, Shdr, sh_size),
				 word_size(tables), tables->big_endian);
	tables_note_fault(tables, &fault);
	return 0;
}

bool tables_open(struct tables *tables, struct error *error)
{
	const GElf_Ehdr *header = &tables->header;
	uint64_t segments_at = 0;
	uint64_t sections_at = 0;
	uint64_t section_count = count_sections(tables);

	if (header->e_shoff && section_count)
		sections_at = copy_table(tables, "section table", header->e_shoff, section_count,
					 SIZE_OF(tables, Shdr), header->e_shentsize);
	if (header->e_phoff && header->e_phnum && header->e_phnum != PN_XNUM)
		segments_at =
			copy_table(tables, "program header table", header->e_phoff, header->e_phnum,
				   SIZE_OF(tables, Phdr), header->e_phentsize);
	patch_header(tables, OFFSET_OF(tables, Ehdr, e_phoff), word_size(tables), segments_at);
	patch_header(tables, OFFSET_OF(tables, Ehdr, e_shoff), word_size(tables), sections_at);
	if (!segments_at)
		patch_header(tables, OFFSET_OF(tables, Ehdr, e_phnum), 2, 0);
	if (!sections_at)
		patch_header(tables, OFFSET_OF(tables, Ehdr, e_shnum), 2, 0);
	tables->elf = elf_open_memory(buffer_view(&tables->copy));
	return tables->elf || fail_damaged(error, 0, "bad ELF tables: %s", elf_errmsg(-1));
}

bool tables_next_segment(const struct tables *tables, int *index, uint32_t type, GElf_Phdr *segment)
{
	while (gelf_getphdr(tables->elf, (*index)++, segment))
		if (segment->p_type == type)
			return true;
	return false;
}
