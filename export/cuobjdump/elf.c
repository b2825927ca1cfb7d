#include "export/cuobjdump/elf.h"

#include <inttypes.h>
#include <stdio.h>

enum {
	TYPE_RELA = 4,
	TYPE_REL = 9,
	TYPE_FIRST_BANK = 0x70000064,
	LAST_OLD_ABI = 7,
	BARRIERS_SHIFT = 20, // in the flags of a code section, up to that ABI
};

static void add_type(struct page *page, uint32_t type)
{
	static const struct {
		uint32_t type;
		const char *name;
	} names[] = {
		{1, "PROGBITS"},
		{2, "SYMTAB"},
		{3, "STRTAB"},
		{TYPE_RELA, "RELA"},
		{7, "NOTE"},
		{8, "NOBITS"},
		{TYPE_REL, "REL"},
		{0x70000000, "CUDA_INFO"},
		{0x70000001, "CUDA_CALLGRAPH"},
		{0x70000002, "CUDA_PROTOTYPE"},
		{0x70000007, "CUDA_GLOBAL"},
		{0x70000008, "CUDA_GLOBAL_INIT"},
		{0x7000000a, "CUDA_SHARED"},
		{0x7000000b, "CUDA_RELOCINFO"},
		{0x70000015, "CUDA_RESERVED_SHARED"},
		{0x70000016, "CUDA_CAPMERC"},
		{0x7000007d, "CUDA_MERCURY_CONSTANT_PIC"},
		{0x70000082, "RELA"},
		{0x70000083, "CUDA_INFO"},
		{0x70000085, "SYMTAB"},
		{0x70000086, "CUDA_COMPAT_INFO"},
	};
	char name[32];
	if (type - TYPE_FIRST_BANK < CONSTANT_BANKS)
		snprintf(name, sizeof(name), "CUDA_CONSTANT_B%" PRIu32, type - TYPE_FIRST_BANK);
	else
		snprintf(name, sizeof(name), "%" PRIx32, type);
	array_each (row, names)
		if (row->type == type)
			snprintf(name, sizeof(name), "%s", row->name);
	buffer_printf(&page->text, " %28s", name);
}

static void add_title(struct page *page, const struct elf_image *cubin)
{
	struct target target = cubin_target(cubin);
	const char *suffix = target.suffix == 'a' ? "a" : "";
	if (cubin->abi_version <= LAST_OLD_ABI)
		buffer_printf(&page->text,
			      "\n64bit elf: type=%u, abi=%u, sm=%" PRIu32 "%s, toolkit=%" PRIu32
			      ", flags = 0x%" PRIx32 "\n",
			      cubin->type, cubin->abi_version, target.sm, suffix, cubin->version,
			      cubin->flags);
	else
		buffer_printf(&page->text,
			      "\n64-bit ELF: type=%s, ABI=%u, sm=%" PRIu32
			      "%s, toolkit=%s, flags=0x%" PRIx32 "\n",
			      cubin->type == 1 ? "ET_REL" : "ET_EXEC", cubin->abi_version,
			      target.sm, suffix, version_name(cubin_toolkit(cubin)).text,
			      cubin->flags);
}

static void add_section_table(struct page *page, const struct elf_image *cubin)
{
	buffer_add(&page->text, "Sections:\nIndex Offset   Size ES Align                      Type "
				"   Flags Link     Info Name\n");
	for (size_t i = 1; i < cubin->sections.count; i++) {
		const struct elf_section *section = &cubin->sections.items[i];
		buffer_printf(&page->text, "%5zx %6" PRIx64 " %6" PRIx64 " %2" PRIx64 " %2" PRIx64,
			      i, section->offset, section->size, section->item_size,
			      section->alignment);
		add_type(page, section->type);
		buffer_printf(&page->text, " %8" PRIx64 " %4" PRIx32 " %8" PRIx32 " ",
			      section->flags, section->link, section->info);
		page_add_name(page, section->name);
		buffer_add_char(&page->text, '\n');
	}
}

void page_add_symbol_name(struct page *page, const struct elf_image *cubin, uint32_t index)
{
	bool has_name = index < cubin->symbols.count && cubin->symbols.items[index].name.size;
	page_add_name(page, has_name ? cubin->symbols.items[index].name : LITERAL("(null)"));
}

static void add_symbol_table(struct page *page, const struct elf_image *cubin)
{
	buffer_add(&page->text,
		   "\n.section .strtab\n\n.section .shstrtab\n\n.section .symtab\n"
		   " index           value           size      info    other  shndx    name  \n");
	for (uint32_t i = 0; i < cubin->symbols.count; i++) {
		const struct elf_symbol *symbol = &cubin->symbols.items[i];
		buffer_printf(&page->text,
			      " %#3" PRIx32 " %#15" PRIx64 " %#15" PRIx64 " %#8x %#8x %#6" PRIx32
			      "     ",
			      i, symbol->value, symbol->size,
			      (unsigned)(symbol->binding << 4 | symbol->type), symbol->other,
			      symbol->section);
		page_add_symbol_name(page, cubin, i);
		buffer_add_char(&page->text, '\n');
	}
}

static void add_words(struct page *page, struct bytes bytes)
{
	size_t at = 0;
	for (; bytes.size - at >= 4; at += 4)
		buffer_printf(&page->text, "0x%08" PRIx32 "%c", bytes_u32(bytes, at),
			      at % 16 == 12 ? '\n' : ' ');
	for (; at < bytes.size; at++)
		buffer_printf(&page->text, "0x%02x ", bytes.data[at]);
	buffer_add(&page->text, bytes.size % 16 ? "\n" : "");
}

static void add_code(struct page *page, const struct elf_image *cubin,
		     const struct elf_section *section, const struct cubin_function *function)
{
	if (cubin->abi_version <= LAST_OLD_ABI)
		buffer_printf(&page->text, "bar = %" PRIu64 "\treg = %" PRIu32 "\t",
			      section->flags >> BARRIERS_SHIFT & 0x7f, section->info >> 24);
	buffer_printf(&page->text, "lmem=%" PRIu64 "\tsmem=%" PRIu64 "\n",
		      function ? function->local_bytes : 0, function ? function->shared_bytes : 0);
	add_words(page, section->contents);
}

static void add_relocations(struct page *page, const struct elf_image *cubin,
			    const struct elf_section *section)
{
	bool has_addend = section->type == TYPE_RELA;
	size_t stride = has_addend ? 24 : 16;
	buffer_add(&page->text, "\n.section ");
	page_add_name(page, section->name);
	buffer_add(&page->text, has_addend ? "\tRELA\n" : "\tREL\n");
	for (struct bytes rest = section->contents; rest.size >= stride && !page_is_full(page);
	     rest = bytes_from(rest, stride)) {
		buffer_printf(&page->text, "0x%" PRIx64 "    ", bytes_u64(rest, 0));
		page_add_symbol_name(page, cubin, bytes_u32(rest, 12));
		buffer_printf(&page->text, "    0x%" PRIx32, bytes_u32(rest, 8));
		if (has_addend)
			buffer_printf(&page->text, "    0x%" PRIx64, bytes_u64(rest, 16));
		buffer_add_char(&page->text, '\n');
	}
}

static void add_contents(struct page *page, const struct elf_image *cubin,
			 const struct elf_section *section, const struct cubin_function *function)
{
	bool is_code = bytes_starts_with(section->name, LITERAL(".text."));
	bool is_attributes = bytes_starts_with(section->name, LITERAL(".nv.info"));
	if (section->type == TYPE_REL || section->type == TYPE_RELA) {
		add_relocations(page, cubin, section);
		return;
	}
	if (!is_code && !is_attributes &&
	    !bytes_starts_with(section->name, LITERAL(".nv.constant")) &&
	    !bytes_equal(section->name, LITERAL(".nv.global.init")))
		return;
	buffer_add(&page->text, "\n\n");
	page_add_name(page, section->name);
	buffer_add_char(&page->text, '\n');
	if (is_code)
		add_code(page, cubin, section, function);
	else if (is_attributes)
		page_add_attributes(page, cubin, section->contents);
	else
		add_words(page, section->contents);
}

bool page_add_elf(struct page *page, const struct elf_image *cubin,
		  const struct cubin_resources *resources, struct error *error)
{
	// Sections may overlap, and many rows may name one long symbol.
	enum { MOST_TEXT_PER_BYTE = 256 };
	AUTO_FREE const struct cubin_function **functions =
		memory_array(cubin->sections.count, sizeof(struct cubin_function *));
	if (!functions)
		return fail_memory(error);
	vector_each (function, &resources->functions)
		functions[function->section] = function;
	page->limit = page->text.size + cubin->size * MOST_TEXT_PER_BYTE;
	add_title(page, cubin);
	add_section_table(page, cubin);
	add_symbol_table(page, cubin);
	for (size_t i = 1; i < cubin->sections.count && !page_is_full(page); i++)
		add_contents(page, cubin, &cubin->sections.items[i], functions[i]);
	return !page_is_full(page) ||
	       fail_damaged(error, NO_OFFSET, "its listing is far longer than the cubin");
}
