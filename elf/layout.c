#include "elf/layout.h"

#include <inttypes.h>

#include "elf/dynamic.h"

#define LLVM_OFFLOADING_TYPE 0x6fff4c0b

static const unsigned machines[CPUS] = {
	[CPU_X86_64] = EM_X86_64, [CPU_X86] = EM_386,	  [CPU_AARCH64] = EM_AARCH64,
	[CPU_ARM] = EM_ARM,	  [CPU_PPC64] = EM_PPC64, [CPU_PPC] = EM_PPC,
	[CPU_S390] = EM_S390,	  [CPU_RISCV] = 243,	  [CPU_LOONGARCH] = 258,
	[CPU_MIPS] = EM_MIPS,	  [CPU_AMDGPU] = 224};

bool elf_has_magic(struct bytes head)
{
	return bytes_starts_with(head, LITERAL(ELFMAG));
}

unsigned elf_machine(struct bytes head)
{
	return (unsigned)elf_field(head, offsetof(Elf64_Ehdr, e_machine), 2,
				   bytes_u8(head, EI_DATA) == ELFDATA2MSB);
}

static bool load_section_names(struct tables *tables, struct buffer *names, struct error *error)
{
	size_t index;
	GElf_Shdr table;
	if (elf_getshdrstrndx(tables->elf, &index) != 0 ||
	    !gelf_getshdr(elf_getscn(tables->elf, index), &table) || table.sh_type != SHT_STRTAB)
		return fail_damaged(error, tables->header.e_shoff,
				    "the section table has no table of names");
	return tables_load(tables, "table of section names", table.sh_offset, table.sh_size, 1,
			   names, error);
}

static bool holds_data(const GElf_Shdr *header, struct bytes name)
{
	static const char *const unwind_tables[] = {".eh_frame", ".gcc_except_table"};
	array_each (prefix, unwind_tables)
		if (bytes_starts_with(name, bytes_of(*prefix)))
			return false;
	return (header->sh_type == SHT_PROGBITS || header->sh_type == LLVM_OFFLOADING_TYPE) &&
	       !(header->sh_flags & SHF_EXECINSTR) && !bytes_starts_with(name, LITERAL(".debug")) &&
	       !bytes_starts_with(name, LITERAL(".zdebug"));
}

// With very many sections, the header gives 0 for their number until the first row has been read.
static uint64_t table_end(const struct tables *tables)
{
	size_t count = tables->header.e_shnum;
	if (!count && (!tables->elf || elf_getshdrnum(tables->elf, &count)))
		return UINT64_MAX;
	return saturating_add(tables->header.e_shoff, (uint64_t)count * tables->header.e_shentsize);
}

static bool read_sections(struct tables *tables, struct layout *layout, struct error *error)
{
	AUTO_BUFFER names = {0};
	if (!elf_nextscn(tables->elf, NULL))
		return true;
	bool named = load_section_names(tables, &names, error);
	bool valid = named;

	for (Elf_Scn *row = NULL; (row = elf_nextscn(tables->elf, row));) {
		GElf_Shdr header;
		if (!gelf_getshdr(row, &header))
			return fail_damaged(error, tables->header.e_shoff, "bad section table: %s",
					    elf_errmsg(-1));
		if (header.sh_type == SHT_NULL || header.sh_type == SHT_NOBITS || !header.sh_size)
			continue;
		if (valid && header.sh_name >= names.size)
			valid = fail_damaged(
				error, tables->header.e_shoff,
				"the name of section %zu lies outside the table of names",
				elf_ndxscn(row));
		struct bytes name =
			named ? bytes_until(bytes_slice(buffer_view(&names), header.sh_name, 256),
					    '\0')
			      : LITERAL("");
		struct section section = {.offset = header.sh_offset,
					  .size = header.sh_size,
					  .is_data = holds_data(&header, name)};
		if (!layout_add(layout, named ? &name : NULL, section))
			return fail_memory(error);
	}
	layout->has_sections = true;
	layout->tables_end = table_end(tables);
	return valid && layout_check_extent(layout, tables->source->size, error);
}

// Without a section table, only the segments show that a file was cut.
static bool check_segments(const struct tables *tables, struct error *error)
{
	GElf_Phdr segment;
	for (int index = 0; tables_next_segment(tables, &index, PT_LOAD, &segment);)
		if (!range_fits(segment.p_offset, segment.p_filesz, tables->source->size))
			return fail_damaged(error, segment.p_offset,
					    "cut short: a segment claims %" PRIu64
					    " bytes, but the file has %" PRIu64 " in all",
					    segment.p_filesz, tables->source->size);
	return true;
}

bool elf_read_layout(const struct source *source, struct layout *layout, struct error *error)
{
	AUTO_TABLES tables = {.source = source};
	struct error fault;
	layout->format = BINARY_ELF;
	if (!tables_read_header(&tables, error))
		return false;
	layout->cpu = CPU_X86_64;
	while (layout->cpu < CPU_UNKNOWN && machines[layout->cpu] != tables.header.e_machine)
		layout->cpu++;

	layout->loading.is_object = tables.header.e_type == ET_REL;
	layout->tables_end = tables.header.e_shoff ? table_end(&tables) : 0;
	if (!tables_open(&tables, error))
		return false;
	if (!read_sections(&tables, layout, &fault) ||
	    (!layout->has_sections && !check_segments(&tables, &fault)))
		tables_note_fault(&tables, &fault);
	dynamic_read_names(&tables, layout);
	*error = tables.fault;
	return !tables.fault.kind;
}
