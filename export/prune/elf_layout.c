// Cuts the freed bytes out of an ELF file, and moves no address of code. The segment is split
// there, which takes another program header. docs/maintainers/pruning.md says why this layout, of
// all that were tried, survives strip and patchelf.
#include "export/prune/elf_file.h"

#define SMALLEST_PAGE 4096
#define MOST_CODE_SECTIONS 4
// In a library, patchelf clears room for its headers only up to the first section that has moved
// away.
#define ROOM_FOR_PATCHELF (6 * sizeof(Elf64_Phdr))

struct cut {
	bool is_possible, splits;
	uint64_t bytes; // from the end of the section
};

struct relayout {
	struct elf_file elf;
	struct program *program;
	const move_list *moves;
	struct splice *splice;
	uint64_t page;
	struct cut cuts[MOST_CODE_SECTIONS];
	Elf64_Shdr *placed; // the sections, where they would lie if nothing were cut
	VECTOR(Elf64_Phdr) segments;
	index_list shifted; // the sections that make way for the program headers, in order
	uint64_t head_end;  // of those headers, and of all that made way
};

static void relayout_release(struct relayout *layout)
{
	elf_file_release(&layout->elf);
	free(layout->placed);
	free(layout->segments.items);
	free(layout->shifted.items);
}

static uint64_t round_up(uint64_t number, uint64_t unit)
{
	return unit > 1 ? (number + unit - 1) / unit * unit : number;
}

static bool holds(const Elf64_Phdr *segment, uint64_t offset)
{
	return offset - segment->p_offset < segment->p_filesz;
}

// The first section with bytes from that offset on; or NULL.
static const Elf64_Shdr *section_after(const struct elf_file *elf, uint64_t offset)
{
	const Elf64_Shdr *first = NULL;
	vector_each (section, &elf->sections)
		if (section_has_bytes(section) && section->sh_offset >= offset &&
		    (!first || section->sh_offset < first->sh_offset))
			first = section;
	return first;
}

static struct cut plan_cut(const struct relayout *layout, const struct code_section *section)
{
	struct span span = section->span;
	const Elf64_Shdr *next = section_after(&layout->elf, span.offset + span.size);
	size_t holders = 0;
	struct cut cut = {0};
	vector_each (segment, &layout->elf.segments) {
		if (!holds(segment, span.offset) && !holds(segment, span.offset + span.size - 1))
			continue;
		holders++;
		cut.splits = next && holds(segment, next->sh_offset);
		cut.is_possible = segment->p_type == PT_LOAD &&
				  (cut.splits || segment->p_memsz == segment->p_filesz);
	}
	cut.is_possible &= holders == 1 && span.size - section->used >= layout->page;
	cut.splits &= cut.is_possible;
	return cut;
}

static bool is_found_by_tag(const Elf64_Shdr *section)
{
	static const uint32_t types[] = {SHT_GNU_HASH,	 SHT_HASH,	  SHT_DYNSYM,	 SHT_STRTAB,
					 SHT_GNU_versym, SHT_GNU_verneed, SHT_GNU_verdef};
	array_each (type, types)
		if (section->sh_type == *type)
			return section->sh_flags & SHF_ALLOC;
	return false;
}

static bool is_found_by_segment(const struct elf_file *elf, const Elf64_Shdr *section)
{
	vector_each (segment, &elf->segments)
		if (segment->p_type == PT_INTERP && segment->p_offset == section->sh_offset)
			return true;
	return section->sh_type == SHT_NOTE;
}

// Says whether some section has room for it, behind its containers.
static bool move_table(struct relayout *layout, const Elf64_Shdr *table,
		       struct code_section *sections)
{
	for (size_t i = 0; i < layout->program->sections.count; i++) {
		struct code_section *home = &sections[i];
		uint64_t at = round_up(home->used, sizeof(uint64_t));
		if (!layout->cuts[i].is_possible ||
		    !range_fits(at, table->sh_size + layout->page, home->span.size))
			continue;
		Elf64_Shdr *placed = &layout->placed[table - layout->elf.sections.items];
		placed->sh_addr = home->span.address + at;
		placed->sh_offset = home->span.offset + at;
		vector_add(&home->pieces, (struct piece){PIECE_ZEROS, 0, at - home->used, 0});
		vector_add(&home->pieces,
			   (struct piece){PIECE_OLD, table->sh_offset, table->sh_size, 0});
		home->used = at + table->sh_size;
		return true;
	}
	return false;
}

// The notes shift up, and the tables that they then cover go behind the containers. *has_room is
// false if those are too large for that.
static bool make_way(struct relayout *layout, size_t headers, bool *has_room, struct error *error)
{
	const struct elf_file *elf = &layout->elf;
	uint64_t old_end = elf->header.e_phoff + elf->segments.count * sizeof(Elf64_Phdr);
	uint64_t end = old_end + headers * sizeof(Elf64_Phdr);
	uint64_t shift = 0;
	uint64_t spare = 0;
	for (const Elf64_Shdr *next; *has_room && (next = section_after(elf, old_end)) &&
				     next->sh_offset < end + (is_found_by_tag(next) ? spare : 0);) {
		size_t index = (size_t)(next - elf->sections.items);
		old_end = next->sh_offset + next->sh_size;
		if (is_found_by_tag(next)) {
			*has_room = move_table(layout, next, layout->program->sections.items);
			spare = elf->header.e_type == ET_DYN ? ROOM_FOR_PATCHELF : 0;
			continue;
		}
		if (!is_found_by_segment(elf, next) || next->sh_addralign > sizeof(uint64_t))
			return fail_layout(error, "there is no room for another program header");
		shift = shift ?: round_up(end - next->sh_offset, sizeof(uint64_t));
		layout->placed[index].sh_offset += shift;
		layout->placed[index].sh_addr += next->sh_addr ? shift : 0;
		end = old_end + shift;
		vector_add(&layout->shifted, index);
	}
	layout->head_end = MAX(end, old_end);
	bool is_mapped = !headers || !*has_room;
	vector_each (segment, &elf->segments)
		is_mapped |= segment->p_type == PT_LOAD && holds(segment, elf->header.e_phoff) &&
			     end <= round_up(segment->p_offset + segment->p_filesz, SMALLEST_PAGE);
	return (is_mapped && layout->head_end <= elf->source->size &&
		elf->header.e_shoff - elf->header.e_phoff >= end - elf->header.e_phoff) ||
	       fail_layout(error, "there is no room for another program header");
}

static uint64_t after_cuts(const struct relayout *layout, uint64_t offset)
{
	uint64_t before = 0;
	vector_each (section, &layout->program->sections)
		if (offset >= section->span.offset + section->span.size)
			before += layout->cuts[section - layout->program->sections.items].bytes;
	return offset - before;
}

static void start_at(Elf64_Phdr *segment, uint64_t offset)
{
	uint64_t distance = offset - segment->p_offset;
	segment->p_offset = offset;
	segment->p_vaddr += distance;
	segment->p_paddr += distance;
}

static void add_load(struct relayout *layout, Elf64_Phdr rest)
{
	if (holds(&rest, layout->elf.header.e_phoff) &&
	    layout->head_end > rest.p_offset + rest.p_filesz)
		rest.p_filesz = rest.p_memsz = layout->head_end - rest.p_offset;
	vector_each (section, &layout->program->sections) {
		const struct cut *cut = &layout->cuts[section - layout->program->sections.items];
		if (!cut->is_possible || !holds(&rest, section->span.offset))
			continue;
		Elf64_Phdr front = rest;
		front.p_filesz = front.p_memsz =
			section->span.offset + section->used - rest.p_offset;
		vector_add(&layout->segments, front);
		if (!cut->splits)
			return;
		uint64_t next =
			section_after(&layout->elf, section->span.offset + section->span.size)
				->sh_offset;
		rest.p_filesz -= next - rest.p_offset;
		rest.p_memsz -= next - rest.p_offset;
		start_at(&rest, next);
	}
	vector_add(&layout->segments, rest);
}

static void place_segments(struct relayout *layout)
{
	vector_each (old, &layout->elf.segments) {
		Elf64_Phdr segment = *old;
		vector_each (index, &layout->shifted)
			if (old->p_type != PT_LOAD && old->p_filesz &&
			    old->p_offset == layout->elf.sections.items[*index].sh_offset)
				start_at(&segment, layout->placed[*index].sh_offset);
		if (old->p_type == PT_LOAD)
			add_load(layout, segment);
		else
			vector_add(&layout->segments, segment);
	}
	vector_each (segment, &layout->segments) {
		segment->p_offset = after_cuts(layout, segment->p_offset);
		if (segment->p_type == PT_PHDR)
			segment->p_filesz = segment->p_memsz =
				layout->segments.count * sizeof(*segment);
	}
}

#define patch_field(layout, row, type, field, value)                                               \
	splice_patch((layout)->splice, (row) + offsetof(type, field),                              \
		     sizeof(((type *)NULL)->field), value)

static bool patch_symbol(void *context, struct bytes row, uint64_t offset,
			 struct error *error UNUSED)
{
	struct relayout *layout = context;
	size_t number = bytes_u16(row, offsetof(Elf64_Sym, st_shndx));
	uint64_t value = bytes_u64(row, offsetof(Elf64_Sym, st_value));
	if (number >= layout->elf.sections.count)
		return true;
	const Elf64_Shdr *old = &layout->elf.sections.items[number];
	const Elf64_Shdr *placed = &layout->placed[number];
	const struct move *move =
		placed->sh_size != old->sh_size ? move_from(layout->moves, value) : NULL;
	if (move && bytes_u64(row, offsetof(Elf64_Sym, st_size)))
		patch_field(layout, offset, Elf64_Sym, st_size, move->size);
	if (move || placed->sh_addr != old->sh_addr)
		patch_field(layout, offset, Elf64_Sym, st_value,
			    move ? move->to : value + placed->sh_addr - old->sh_addr);
	else if (placed->sh_size != old->sh_size && value > placed->sh_addr + placed->sh_size)
		patch_field(layout, offset, Elf64_Sym, st_value, placed->sh_addr + placed->sh_size);
	return true;
}

static bool patch_tag(void *context, struct bytes row, uint64_t offset, struct error *error UNUSED)
{
	static const uint64_t tags[] = {DT_GNU_HASH, DT_HASH,	 DT_SYMTAB, DT_STRTAB,
					DT_VERSYM,   DT_VERNEED, DT_VERDEF};
	struct relayout *layout = context;
	array_each (tag, tags)
		for (size_t i = 0; *tag == bytes_u64(row, 0) && i < layout->elf.sections.count;
		     i++) {
			const Elf64_Shdr *old = &layout->elf.sections.items[i];
			if (is_found_by_tag(old) &&
			    old->sh_addr == bytes_u64(row, offsetof(Elf64_Dyn, d_un)))
				patch_field(layout, offset, Elf64_Dyn, d_un,
					    layout->placed[i].sh_addr);
		}
	return true;
}

static bool patch_tables(struct relayout *layout, struct error *error)
{
	const struct elf_file *elf = &layout->elf;
	patch_field(layout, 0, Elf64_Ehdr, e_phoff, after_cuts(layout, elf->header.e_phoff));
	patch_field(layout, 0, Elf64_Ehdr, e_shoff, after_cuts(layout, elf->header.e_shoff));
	patch_field(layout, 0, Elf64_Ehdr, e_phnum, layout->segments.count);
	for (size_t i = 1; i < elf->sections.count; i++) {
		const Elf64_Shdr *old = &elf->sections.items[i];
		uint64_t row = elf->header.e_shoff + i * sizeof(*old);
		patch_field(layout, row, Elf64_Shdr, sh_addr, layout->placed[i].sh_addr);
		patch_field(layout, row, Elf64_Shdr, sh_offset,
			    after_cuts(layout, layout->placed[i].sh_offset));
		patch_field(layout, row, Elf64_Shdr, sh_size, layout->placed[i].sh_size);
		bool has_symbols = old->sh_type == SHT_SYMTAB || old->sh_type == SHT_DYNSYM;
		if ((has_symbols &&
		     !elf_each_row(elf, old, sizeof(Elf64_Sym), patch_symbol, layout, error)) ||
		    (old->sh_type == SHT_DYNAMIC &&
		     !elf_each_row(elf, old, sizeof(Elf64_Dyn), patch_tag, layout, error)))
			return false;
	}
	return true;
}

static bool splice_head(struct relayout *layout, struct error *error)
{
	struct splice *splice = layout->splice;
	uint64_t start = layout->elf.header.e_phoff;
	struct piece headers;
	if (!splice_store(splice,
			  (struct bytes){(uint8_t *)layout->segments.items,
					 layout->segments.count * sizeof(Elf64_Phdr)},
			  &headers, error))
		return false;
	splice_cut(splice, start, layout->head_end);
	uint64_t behind = start - splice->size;
	splice_add(splice, headers);
	vector_each (index, &layout->shifted) {
		const Elf64_Shdr *old = &layout->elf.sections.items[*index];
		splice_add(splice,
			   (struct piece){PIECE_ZEROS, 0,
					  layout->placed[*index].sh_offset - behind - splice->size,
					  0});
		splice_add(splice, (struct piece){PIECE_OLD, old->sh_offset, old->sh_size, 0});
	}
	splice_add(splice,
		   (struct piece){PIECE_ZEROS, 0, layout->head_end - behind - splice->size, 0});
	return true;
}

static bool splice_all(struct relayout *layout, struct error *error)
{
	bool has_head = false;
	vector_each (section, &layout->program->sections) {
		if (!has_head && section->span.offset >= layout->head_end &&
		    !(has_head = splice_head(layout, error)))
			return false;
		if (section->span.offset < layout->splice->taken)
			return fail_layout(error, "its sections overlap");
		splice_section(
			layout->splice, section,
			section->span.size -
				layout->cuts[section - layout->program->sections.items].bytes);
	}
	if (!has_head && layout->elf.header.e_phoff < layout->splice->taken)
		return fail_layout(error, "its sections overlap");
	return has_head || splice_head(layout, error);
}

static void place_as_before(struct relayout *layout)
{
	memcpy(layout->placed, layout->elf.sections.items,
	       layout->elf.sections.count * sizeof(Elf64_Shdr));
	layout->shifted.count = 0;
}

// Where too little was freed to cut anything, it is only filled with zeros.
static bool plan_cuts(struct relayout *layout, struct error *error)
{
	struct program *program = layout->program;
	struct code_section packed[MOST_CODE_SECTIONS];
	size_t headers = 0;
	bool has_room = true;
	for (size_t i = 0; i < program->sections.count; i++) {
		packed[i] = program->sections.items[i];
		layout->cuts[i] = plan_cut(layout, &packed[i]);
		headers += layout->cuts[i].splits;
	}
	place_as_before(layout);
	if (!make_way(layout, headers, &has_room, error))
		return false;
	if (!has_room) {
		place_as_before(layout);
		layout->head_end = layout->elf.header.e_phoff +
				   layout->elf.segments.count * sizeof(Elf64_Phdr);
	}
	for (size_t i = 0; i < program->sections.count; i++) {
		struct code_section *section = &program->sections.items[i];
		struct cut *cut = &layout->cuts[i];
		layout->placed[section->number].sh_size = packed[i].used;
		if (!has_room) {
			section->pieces.count = packed[i].pieces.count;
			section->used = packed[i].used;
			cut->is_possible &= !cut->splits;
		}
		cut->bytes = cut->is_possible ? (section->span.size - section->used) /
							layout->page * layout->page
					      : 0;
	}
	return true;
}

static bool write_elf(struct program *program, const move_list *moves, struct splice *splice,
		      struct error *error)
{
	AUTO(relayout_release)
	struct relayout layout = {
		.program = program, .moves = moves, .splice = splice, .page = SMALLEST_PAGE};
	if (program->sections.count > MOST_CODE_SECTIONS)
		return fail_layout(error, "it has too many sections of containers");
	if (!elf_file_read(&splice->old, &layout.elf, error))
		return false;
	if (!(layout.placed = memory_array(layout.elf.sections.count, sizeof(*layout.placed))))
		return fail_memory(error);
	vector_each (segment, &layout.elf.segments)
		layout.page = MAX(layout.page, segment->p_type == PT_LOAD ? segment->p_align : 0);
	if (!plan_cuts(&layout, error))
		return false;
	place_segments(&layout);
	return patch_tables(&layout, error) && splice_all(&layout, error);
}

const struct program_format elf_program = {elf_read_program, write_elf};
