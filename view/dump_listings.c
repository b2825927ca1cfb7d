#include "view/dump_listings.h"

#include <inttypes.h>

#include "fatbin/codec.h"
#include "fatbin/cubin.h"
#include "view/out/escape.h"

#define FIELD "  %-18s"

static void end_with_name(struct buffer *into, struct bytes name)
{
	escape_for_terminal(name, false, into);
	buffer_add_char(into, '\n');
}

static void add_hex(struct buffer *into, struct bytes bytes)
{
	for (size_t i = 0; i < bytes.size; i++)
		buffer_printf(into, "%s%02x", i && i % 4 == 0 ? " " : "", bytes.data[i]);
}

void dump_container_header(const struct container *container, struct buffer *into)
{
	buffer_printf(into, "container\n" FIELD "0x%" PRIx64 "\n", "offset", container->offset);
	buffer_printf(into, FIELD "%" PRIu64 "\n", "size", container->size);
	buffer_printf(into, FIELD "%" PRIu32 "\n", "entries", container->entry_count);
	buffer_printf(into, FIELD "%s\n" FIELD, "placement", placement_name(container->placement),
		      "section");
	end_with_name(into, bytes_of(*container->section ? container->section : "-"));
}

static void add_flags(struct buffer *into, uint64_t flags)
{
	static const struct {
		uint64_t bit;
		const char *name;
	} names[] = {
		{FLAG_64_BIT, "64-bit"},
		{FLAG_DEBUG, "debug"},
		{FLAG_PRODUCER_CUDA, "cuda"},
		{FLAG_PRODUCER_OPENCL, "opencl"},
		{FLAG_HOST_LINUX, "linux"},
		{FLAG_HOST_MAC, "mac"},
		{FLAG_HOST_WINDOWS, "windows"},
		{FLAG_LZ4, "lz4"},
		{FLAG_ZSTD, "zstd"},
		{FLAG_OBFUSCATED, "obfuscated"},
		{FLAG_SUFFIX_A, "a-suffix"},
		{FLAG_SUFFIX_F, "f-suffix"},
	};
	buffer_printf(into, FIELD "0x%" PRIx64, "flags", flags);
	array_each (row, names)
		if (flags & row->bit)
			buffer_printf(into, " %s", row->name);
	buffer_add_char(into, '\n');
}

void dump_entry_header(const struct entry *entry, struct bytes header, struct buffer *into)
{
	struct entry_header fields = entry_header_read(header);
	buffer_printf(into, "entry\n" FIELD "0x%" PRIx64 "\n", "offset", entry->offset);
	buffer_printf(into, FIELD "%#x %s\n", "kind", entry->target.kind,
		      kind_of(entry->target.kind)->name);
	buffer_printf(into, FIELD "%" PRIu32 "\n", "sm", entry->target.sm);
	buffer_printf(into, FIELD "%u.%u\n", "code version", entry->major, entry->minor);
	buffer_printf(into, FIELD "%s\n", "codec", codec_name(entry->codec));
	buffer_printf(into, FIELD "%" PRIu64 "\n", "stored size", entry->stored_bytes);
	buffer_printf(into, FIELD "%" PRIu32 "\n", "compressed size", entry->packed_bytes);
	buffer_printf(into, FIELD "%" PRIu64 "\n", "decoded size", entry->decoded_bytes);
	if (entry->group_bytes)
		buffer_printf(into, FIELD "at %" PRIu32 " of %" PRIu32 " decoded bytes\n", "joined",
			      entry->group_offset, entry->group_bytes);
	if (!header.size)
		return;
	buffer_printf(into, FIELD "%" PRIu32 "\n", "header size", entry->header_bytes);
	buffer_printf(into, FIELD "%#06x\n", "header version", fields.version);
	add_flags(into, fields.flags);
	if (entry_identifier(header).size) {
		buffer_printf(into, FIELD, "identifier");
		end_with_name(into, entry_identifier(header));
	}
	struct bytes options = entry_options(header);
	if (!options.size)
		return;
	// A cubin's options are binary.
	buffer_printf(into, FIELD, "options");
	if (entry->target.kind == KIND_CUBIN)
		add_hex(into, options);
	end_with_name(into, entry->target.kind == KIND_CUBIN ? LITERAL("") : options);
}

static void add_enumerated(struct buffer *into, unsigned value, const char *const names[],
			   size_t count)
{
	if (value < count && names[value])
		buffer_printf(into, "%-10s  ", names[value]);
	else
		buffer_printf(into, "%#-10x  ", value);
}

static void dump_sections(const struct elf_image *cubin, struct buffer *into)
{
	static const char *const types[] = {"NULL", "PROGBITS", "SYMTAB", "STRTAB", "RELA",
					    NULL,   NULL,	"NOTE",	  "NOBITS", "REL"};
	buffer_printf(into, "\nsections\n  %5s  %-10s  %10s  %10s  %10s  %s\n", "INDEX", "TYPE",
		      "OFFSET", "SIZE", "FLAGS", "NAME");
	for (size_t i = 1; i < cubin->sections.count; i++) {
		const struct elf_section *section = &cubin->sections.items[i];
		buffer_printf(into, "  %5zu  ", i);
		add_enumerated(into, section->type, types, COUNT_OF(types));
		buffer_printf(into, "%#10" PRIx64 "  %10" PRIu64 "  %#10" PRIx64 "  ",
			      section->offset, section->size, section->flags);
		end_with_name(into, section->name);
	}
}

static void dump_symbols(const struct elf_image *cubin, struct buffer *into)
{
	static const char *const types[] = {"NOTYPE", "OBJECT", "FUNC", "SECTION", "FILE"};
	static const char *const bindings[] = {"LOCAL", "GLOBAL", "WEAK"};
	buffer_printf(into, "\nsymbols\n  %5s  %-10s  %-10s  %7s  %10s  %10s  %s\n", "INDEX",
		      "TYPE", "BINDING", "SECTION", "VALUE", "SIZE", "NAME");
	for (size_t i = 1; i < cubin->symbols.count; i++) {
		const struct elf_symbol *symbol = &cubin->symbols.items[i];
		buffer_printf(into, "  %5zu  ", i);
		if (symbol->type == SYMBOL_TYPE_FUNCTION && symbol->other & SYMBOL_IS_KERNEL)
			buffer_printf(into, "%-10s  ", "KERNEL");
		else
			add_enumerated(into, symbol->type, types, COUNT_OF(types));
		add_enumerated(into, symbol->binding, bindings, COUNT_OF(bindings));
		buffer_printf(into, "%7" PRIu32 "  %#10" PRIx64 "  %10" PRIu64 "  ",
			      symbol->section, symbol->value, symbol->size);
		end_with_name(into, symbol->name);
	}
}

static void dump_attributes(const struct elf_section *section, struct buffer *into)
{
	struct bytes rest = section->contents;
	bool is_about_symbols = bytes_equal(section->name, LITERAL(".nv.info"));
	buffer_add(into, "\nattributes in ");
	end_with_name(into, section->name);
	for (struct cubin_attribute attribute; cubin_take_attribute(&rest, &attribute);) {
		const char *name = is_about_symbols ? cubin_attribute_name(attribute.code) : NULL;
		buffer_printf(into, "  0x%02x  ", attribute.code);
		if (name && attribute.data.size == 8)
			buffer_printf(into, "%s of symbol %" PRIu32 ": %" PRIu32, name,
				      bytes_u32(attribute.data, 0), bytes_u32(attribute.data, 4));
		else if (attribute.data.size)
			add_hex(into, attribute.data);
		else
			buffer_printf(into, "%u", attribute.value);
		buffer_add_char(into, '\n');
	}
}

bool dump_cubin(struct bytes bytes, struct buffer *into, struct error *error)
{
	AUTO_ELF_IMAGE cubin = {0};
	if (!cubin_open(bytes, &cubin, error))
		return false;
	buffer_printf(into, "cubin\n" FIELD "%s\n", "target",
		      target_name(cubin_target(&cubin)).text);
	buffer_printf(into, FIELD "%s\n", "toolkit",
		      cubin_toolkit(&cubin) ? version_name(cubin_toolkit(&cubin)).text : "unknown");
	buffer_printf(into, FIELD "%s\n", "type", cubin.type == 1 ? "relocatable" : "loadable");
	buffer_printf(into, FIELD "%u\n", "ELF ABI", cubin.abi_version);
	buffer_printf(into, FIELD "0x%" PRIx32 "\n", "flags", cubin.flags);
	dump_sections(&cubin, into);
	dump_symbols(&cubin, into);

	// Sections may overlap in a hostile file; no real one has more attributes than bytes.
	uint64_t budget = bytes.size;
	vector_each (section, &cubin.sections) {
		if (!bytes_starts_with(section->name, LITERAL(".nv.info")) &&
		    !bytes_equal(section->name, LITERAL(".nv.compat")))
			continue;
		if (section->contents.size > budget)
			return fail_damaged(error, section->offset,
					    "its attribute sections overlap");
		budget -= section->contents.size;
		dump_attributes(section, into);
	}
	return true;
}
