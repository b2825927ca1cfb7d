#include "fatbin/sections.h"

// The first match counts.
static const struct {
	const char *prefix;
	enum section_kind kind;
} kinds[] = {
	{".text.", SECTION_CODE},
	{".nv.constant", SECTION_CONSTANTS},
	{".nv.global.init", SECTION_VARIABLES},
	{".nv.info", SECTION_ATTRIBUTES},
	{".nv.callgraph", SECTION_ATTRIBUTES},
	{".nv.prototype", SECTION_ATTRIBUTES},
	{".nv.compat", SECTION_ATTRIBUTES},
	{".note.", SECTION_ATTRIBUTES},
	{".symtab", SECTION_SYMBOLS},
	{".strtab", SECTION_SYMBOLS},
	{".shstrtab", SECTION_SYMBOLS},
	{".nv.rel.action", SECTION_RELOCATIONS},
	{".debug_frame", SECTION_UNWIND},
	{".debug_", SECTION_DEBUG},
	{".nv_debug_", SECTION_DEBUG},
};

enum section_kind section_kind_of(struct bytes name)
{
	if (bytes_starts_with(name, LITERAL(".nv.capmerc.")))
		return SECTION_SECOND_CODE;
	bool is_second = bytes_take(&name, ".nv.merc");
	bool is_relocation = bytes_take(&name, ".rela") || bytes_take(&name, ".rel");
	enum section_kind kind = SECTION_KINDS;
	array_each (row, kinds)
		if (kind == SECTION_KINDS && bytes_starts_with(name, bytes_of(row->prefix)))
			kind = row->kind;
	// Debug information takes its relocations, and its second form, with it when it goes.
	if (kind == SECTION_DEBUG || (kind == SECTION_UNWIND && !is_second))
		return kind;
	return is_second ? SECTION_SECOND_CODE : is_relocation ? SECTION_RELOCATIONS : kind;
}

struct section_sizes cubin_section_sizes(const struct elf_image *cubin)
{
	struct section_sizes sizes = {0};
	uint64_t left = MIN(cubin->size, UINT32_MAX);
	uint64_t end = 0;
	vector_each (section, &cubin->sections) {
		enum section_kind kind = section_kind_of(section->name);
		// The second form names some bytes of the first again, under sections of its own.
		bool is_alias = kind == SECTION_SECOND_CODE && section->offset < end;
		if (kind == SECTION_KINDS || is_alias || !section->contents.size)
			continue;
		uint64_t size = MIN(section->contents.size, left);
		sizes.of[kind] += (uint32_t)size;
		left -= size;
		if (kind != SECTION_SECOND_CODE)
			end = MAX(end, section->offset + section->size);
	}
	return sizes;
}
