#include "export/prune/elf_file.h"

#define LARGEST_NAMES (16 * MIB)
// Older headers lack these.
#define TYPE_RELR 19
#define TYPE_CREL 0x40000014
#define TYPE_ANDROID_RELA 0x60000002

#define load_table(elf, vector, offset, rows, error)                                               \
	((((vector)->items = memory_array(rows, sizeof(*(vector)->items))) ||                      \
	  fail_memory(error)) &&                                                                   \
	 source_read((elf)->source, offset, (vector)->items,                                       \
		     ((vector)->count = (vector)->capacity = (rows)) * sizeof(*(vector)->items),   \
		     error))

// Whatever follows the last table may be a signature, or may be found by its offset.
static bool check_extent(const struct elf_file *elf, struct error *error)
{
	enum { LONGEST_PADDING = 4096 };
	AUTO_BUFFER rest = {0};
	uint64_t size = elf->source->size;
	uint64_t end = MAX(elf->header.e_shoff + elf->sections.count * sizeof(Elf64_Shdr),
			   elf->header.e_phoff + elf->segments.count * sizeof(Elf64_Phdr));
	bool fits = true;
	vector_each (section, &elf->sections)
		if (section_has_bytes(section)) {
			fits &= range_fits(section->sh_offset, section->sh_size, size);
			end = MAX(end, section->sh_offset + section->sh_size);
		}
	vector_each (segment, &elf->segments) {
		fits &= !segment->p_filesz ||
			range_fits(segment->p_offset, segment->p_filesz, size);
		end = MAX(end, segment->p_filesz ? segment->p_offset + segment->p_filesz : 0);
	}
	if (!fits)
		return fail_layout(error, "its tables reach past its end");
	if (!source_load(elf->source, end, MIN(size - end, LONGEST_PADDING), &rest, error))
		return false;
	return bytes_leading_zeros(buffer_view(&rest)) == size - end ||
	       fail_layout(error, "data follows its last section, which may be a signature");
}

bool elf_file_read(const struct source *source, struct elf_file *elf, struct error *error)
{
	const Elf64_Ehdr *header = &elf->header;
	elf->source = source;
	if (!source_read(source, 0, &elf->header, sizeof(elf->header), error))
		return false;
	if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB ||
	    (header->e_machine != EM_X86_64 && header->e_machine != EM_AARCH64))
		return fail_layout(error, "it is for neither x86-64 nor aarch64");
	if ((header->e_type != ET_DYN && header->e_type != ET_EXEC) ||
	    header->e_shstrndx >= header->e_shnum || header->e_phnum >= PN_XNUM / 2 ||
	    header->e_phentsize != sizeof(Elf64_Phdr) ||
	    header->e_shentsize != sizeof(Elf64_Shdr) || header->e_phoff < sizeof(*header))
		return fail_layout(error, "it lacks the tables of a linked file");
	return load_table(elf, &elf->segments, header->e_phoff, header->e_phnum, error) &&
	       load_table(elf, &elf->sections, header->e_shoff, header->e_shnum, error) &&
	       check_extent(elf, error);
}

void elf_file_release(struct elf_file *elf)
{
	free(elf->segments.items);
	free(elf->sections.items);
}

bool elf_each_row(const struct elf_file *elf, const Elf64_Shdr *table, size_t row_bytes,
		  row_visitor *visit, void *context, struct error *error)
{
	struct source slice = source_slice(elf->source, table->sh_offset, table->sh_size);
	AUTO_READER rows = reader_of_source(&slice);
	for (struct bytes next;
	     (next = reader_peek(&rows, row_bytes, READER_CHUNK)).size >= row_bytes;
	     reader_skip(&rows, row_bytes))
		if (!visit(context, next, table->sh_offset + rows.offset, error))
			return false;
	*error = rows.error;
	return !reader_failed(&rows);
}

struct pointer_search {
	const struct elf_file *elf;
	struct program *program;
	struct reader words;
	uint64_t next_slot; // of RELR
};

static void pointer_search_release(struct pointer_search *search)
{
	reader_release(&search->words);
}

// One that goes through a symbol gets no target here, so its container stays where it is.
static bool visit_rela(void *context, struct bytes row, uint64_t offset, struct error *error)
{
	struct pointer_search *search = context;
	uint32_t relative =
		search->elf->header.e_machine == EM_X86_64 ? R_X86_64_RELATIVE : R_AARCH64_RELATIVE;
	bool is_relative = bytes_u32(row, offsetof(Elf64_Rela, r_info)) == relative;
	return program_add_pointer(search->program, bytes_u64(row, 0),
				   is_relative ? bytes_u64(row, offsetof(Elf64_Rela, r_addend)) : 0,
				   offset + offsetof(Elf64_Rela, r_addend), error);
}

// An even word is an address, and an odd one has a bit for each of the 63 slots that follow.
static bool visit_relr(void *context, struct bytes row, uint64_t offset UNUSED, struct error *error)
{
	struct pointer_search *search = context;
	uint64_t word = bytes_u64(row, 0);
	uint64_t first = word & 1 ? search->next_slot : word;
	search->next_slot = first + 8 * (word & 1 ? 63ULL : 1);
	for (uint64_t bits = word & 1 ? word >> 1 : 1; bits; bits >>= 1, first += 8)
		if ((bits & 1) &&
		    !program_add_stored_pointer(search->program, first, &search->words, error))
			return false;
	return true;
}

// Another library may use it.
static bool visit_export(void *context, struct bytes row, uint64_t offset UNUSED,
			 struct error *error UNUSED)
{
	struct program *program = ((struct pointer_search *)context)->program;
	uint64_t value = bytes_u64(row, offsetof(Elf64_Sym, st_value));
	bool is_local = ELF64_ST_BIND(bytes_u8(row, offsetof(Elf64_Sym, st_info))) == STB_LOCAL;
	const struct code_section *section = program_section_at(program, value);
	if (section && !is_local &&
	    section->number == bytes_u16(row, offsetof(Elf64_Sym, st_shndx)))
		vector_add(&program->other_targets, value);
	return true;
}

static bool find_pointers(const struct elf_file *elf, struct program *program, struct error *error)
{
	AUTO(pointer_search_release)
	struct pointer_search search = {elf, program, reader_of_source(elf->source), 0};
	vector_each (section, &elf->sections) {
		uint32_t type = section->sh_flags & SHF_ALLOC ? section->sh_type : SHT_NULL;
		if (type == SHT_REL || type == TYPE_CREL || type == TYPE_ANDROID_RELA)
			return fail_layout(
				error, "its relocations are packed in a way that we do not read");
		if ((type == SHT_RELA &&
		     !elf_each_row(elf, section, sizeof(Elf64_Rela), visit_rela, &search, error)) ||
		    (type == TYPE_RELR &&
		     !elf_each_row(elf, section, sizeof(uint64_t), visit_relr, &search, error)) ||
		    (type == SHT_DYNSYM &&
		     !elf_each_row(elf, section, sizeof(Elf64_Sym), visit_export, &search, error)))
			return false;
	}
	return true;
}

static int compare_sections(const void *a, const void *b)
{
	return COMPARE(((const struct code_section *)a)->span.offset,
		       ((const struct code_section *)b)->span.offset);
}

bool elf_read_program(const struct source *source, struct program *program, struct error *error)
{
	AUTO_ELF_FILE elf = {0};
	AUTO_BUFFER names = {0};
	if (!elf_file_read(source, &elf, error))
		return false;
	const Elf64_Shdr *table = &elf.sections.items[elf.header.e_shstrndx];
	if (!source_load(source, table->sh_offset, MIN(table->sh_size, LARGEST_NAMES), &names,
			 error))
		return false;
	vector_each (segment, &elf.segments)
		if (segment->p_type == PT_LOAD)
			vector_add(&program->mapped,
				   (struct span){segment->p_vaddr, segment->p_offset,
						 segment->p_filesz});
	vector_each (section, &elf.sections) {
		struct bytes name = bytes_string_at(buffer_view(&names), section->sh_name);
		struct span span = {section->sh_addr, section->sh_offset, section->sh_size};
		if (!section_has_bytes(section) || !(section->sh_flags & SHF_ALLOC))
			continue;
		if (bytes_equal(name, LITERAL(".nv_fatbin")) ||
		    bytes_equal(name, LITERAL("__nv_relfatbin")))
			vector_add(&program->sections,
				   (struct code_section){
					   span, .number = (size_t)(section - elf.sections.items)});
		else if (bytes_equal(name, LITERAL(".nvFatBinSegment")) &&
			 !program_add_wrappers(program, source, span, error))
			return false;
	}
	vector_sort(&program->sections, compare_sections);
	return find_pointers(&elf, program, error);
}
