// libelf wants a whole file, and a package member passes only once. So libelf is given a compact
// copy: the ELF header with its two tables moved up behind it.
#include "elf/layout.h"

#include <inttypes.h>

#include "elf/library.h"

#define LARGEST_TABLE (256 * MIB)
#define LARGEST_DYNAMIC (64 * KIB)
#define LONGEST_LIBRARY_NAME 128
#define LLVM_OFFLOADING_TYPE 0x6fff4c0b
#define MOST_SEGMENTS_SEARCHED 256 // for each library name; a linker makes about ten

static const struct {
	unsigned machine;
	const char *name;
} cpus[] = {
	{EM_X86_64, "x86-64"}, {EM_AARCH64, "aarch64"}, {EM_386, "x86"},   {EM_ARM, "arm"},
	{EM_PPC64, "ppc64"},   {EM_PPC, "ppc"},		{EM_S390, "s390"}, {243, "riscv"},
	{258, "loongarch"},    {EM_MIPS, "mips"},	{224, "amdgpu"},
};

struct tables {
	const struct source *source;
	bool wide, big_endian;
	GElf_Ehdr header;
	struct buffer copy;
	Elf *elf;
	struct error fault; // the first one
};

static void tables_release(struct tables *tables)
{
	elf_end(tables->elf);
	buffer_release(&tables->copy);
}

static void note_fault(struct tables *tables, const struct error *fault)
{
	if (!tables->fault.kind)
		tables->fault = *fault;
}

bool elf_has_magic(struct bytes head)
{
	return bytes_starts_with(head, LITERAL(ELFMAG));
}

static uint64_t field(struct bytes bytes, uint64_t offset, size_t width, bool big_endian)
{
	return big_endian ? bytes_field_big_endian(bytes, offset, width)
			  : bytes_field(bytes, offset, width);
}

unsigned elf_machine(struct bytes head)
{
	return (unsigned)field(head, offsetof(Elf64_Ehdr, e_machine), 2,
			       bytes_u8(head, EI_DATA) == ELFDATA2MSB);
}

static size_t word_size(const struct tables *tables)
{
	return tables->wide ? 8 : 4;
}

#define SIZE_OF(tables, type) ((tables)->wide ? sizeof(Elf64_##type) : sizeof(Elf32_##type))
#define OFFSET_OF(tables, type, member)                                                            \
	((tables)->wide ? offsetof(Elf64_##type, member) : offsetof(Elf32_##type, member))

static void patch_header(struct tables *tables, size_t at, size_t width, uint64_t value)
{
	if (tables->big_endian)
		value = __builtin_bswap64(value) >> (64 - 8 * width);
	store_little_endian(tables->copy.data + at, width, value);
}

static bool read_header(struct tables *tables, struct error *error)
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
	tables->header.e_shoff = field(header, table_field, word_size(tables), tables->big_endian);
	tables->header.e_shnum = (uint16_t)field(header, count_field, 2, tables->big_endian);
	return true;
}

static bool load_table(const struct tables *tables, const char *what, uint64_t offset,
		       uint64_t count, size_t row_size, struct buffer *into, struct error *error)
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
	else if (load_table(tables, what, offset, count, row_size, &rows, &fault) &&
		 (buffer_append(&tables->copy, buffer_view(&rows)) || fail_memory(&fault)))
		return moved_to;
	note_fault(tables, &fault);
	return 0;
}

// From 65,280 sections on, the count stands in the first row.
static uint64_t count_sections(struct tables *tables)
{
	AUTO_BUFFER row = {0};
	struct error fault;
	if (tables->header.e_shnum || !tables->header.e_shoff)
		return tables->header.e_shnum;
	if (load_table(tables, "section table", tables->header.e_shoff, 1, SIZE_OF(tables, Shdr),
		       &row, &fault))
		return field(buffer_view(&row), OFFSET_OF(tables, Shdr, sh_size), word_size(tables),
			     tables->big_endian);
	note_fault(tables, &fault);
	return 0;
}

static void copy_tables(struct tables *tables)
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
}

static bool load_section_names(struct tables *tables, struct buffer *names, struct error *error)
{
	size_t index;
	GElf_Shdr table;
	if (elf_getshdrstrndx(tables->elf, &index) != 0 ||
	    !gelf_getshdr(elf_getscn(tables->elf, index), &table) || table.sh_type != SHT_STRTAB)
		return fail_damaged(error, tables->header.e_shoff,
				    "the section table has no table of names");
	return load_table(tables, "table of section names", table.sh_offset, table.sh_size, 1,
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
	layout->tables_end = tables->header.e_shoff +
			     (uint64_t)tables->header.e_shnum * tables->header.e_shentsize;
	return valid && layout_check_extent(layout, tables->source->size, error);
}

static bool next_segment(const struct tables *tables, int *index, uint32_t type, GElf_Phdr *segment)
{
	while (gelf_getphdr(tables->elf, (*index)++, segment))
		if (segment->p_type == type)
			return true;
	return false;
}

// Without a section table, only the segments show that a file was cut.
static bool check_segments(const struct tables *tables, struct error *error)
{
	GElf_Phdr segment;
	for (int index = 0; next_segment(tables, &index, PT_LOAD, &segment);)
		if (!range_fits(segment.p_offset, segment.p_filesz, tables->source->size))
			return fail_damaged(error, segment.p_offset,
					    "cut short: a segment claims %" PRIu64
					    " bytes, but the file has %" PRIu64 " in all",
					    segment.p_filesz, tables->source->size);
	return true;
}

// Library names are a help, not a need: they may point nowhere, or a stream may have let them
// pass. Only a failure to read what is there counts as a fault.
static bool load_optional(struct tables *tables, uint64_t offset, uint64_t size,
			  struct buffer *into)
{
	struct error fault;
	if (source_load(tables->source, offset, size, into, &fault))
		return true;
	if (fault.kind == ERROR_IO)
		note_fault(tables, &fault);
	return false;
}

static char *string_at_address(struct tables *tables, uint64_t address)
{
	AUTO_BUFFER text = {0};
	GElf_Phdr segment;
	for (int index = 0;
	     index < MOST_SEGMENTS_SEARCHED && gelf_getphdr(tables->elf, index, &segment);
	     index++) {
		uint64_t inside = address - segment.p_vaddr;
		if (segment.p_type != PT_LOAD || address < segment.p_vaddr ||
		    inside >= segment.p_filesz)
			continue;
		uint64_t size = MIN(LONGEST_LIBRARY_NAME, segment.p_filesz - inside);
		if (!load_optional(tables, segment.p_offset + inside, size, &text))
			return NULL;
		return string_from(bytes_until(buffer_view(&text), '\0'));
	}
	return NULL;
}

static void read_library_names(struct tables *tables, struct layout *layout)
{
	AUTO_BUFFER rows = {0};
	GElf_Phdr dynamic;
	int index = 0;
	if (!next_segment(tables, &index, PT_DYNAMIC, &dynamic) ||
	    !load_optional(tables, dynamic.p_offset, MIN(dynamic.p_filesz, LARGEST_DYNAMIC), &rows))
		return;

	size_t word = word_size(tables);
	uint64_t strings = 0;
	for (int pass = 0; pass < 2; pass++)
		for (size_t at = 0; at < rows.size; at += 2 * word) {
			uint64_t tag = field(buffer_view(&rows), at, word, tables->big_endian);
			uint64_t value =
				field(buffer_view(&rows), at + word, word, tables->big_endian);
			if (tag == DT_NULL)
				break;
			if (tag == DT_STRTAB)
				strings = value;
			if (pass && tag == DT_SONAME && !layout->soname)
				layout->soname = string_at_address(tables, strings + value);
			if (pass && tag == DT_NEEDED)
				string_list_take(&layout->needed,
						 string_at_address(tables, strings + value));
		}
}

bool elf_read_layout(const struct source *source, struct layout *layout, struct error *error)
{
	AUTO(tables_release) struct tables tables = {.source = source};
	struct error fault;
	layout->format = "ELF";
	if (!read_header(&tables, error))
		return false;
	layout->cpu = "unknown CPU";
	array_each (cpu, cpus)
		if (cpu->machine == tables.header.e_machine)
			layout->cpu = cpu->name;

	copy_tables(&tables);
	tables.elf = elf_open_memory(buffer_view(&tables.copy));
	if (!tables.elf)
		return fail_damaged(error, 0, "bad ELF tables: %s", elf_errmsg(-1));
	if (!read_sections(&tables, layout, &fault) ||
	    (!layout->has_sections && !check_segments(&tables, &fault)))
		note_fault(&tables, &fault);
	read_library_names(&tables, layout);
	*error = tables.fault;
	return !tables.fault.kind;
}
