#include "pe/layout.h"

#include "pe/sections.h"

enum { CERTIFICATES = 4 }; // among the data directories

static enum cpu cpu_of(unsigned machine)
{
	static const unsigned machines[] = {[CPU_X86_64] = 0x8664,
					    [CPU_X86] = 0x14c,
					    [CPU_AARCH64] = 0xaa64,
					    [CPU_ARM] = 0x1c4};
	for (enum cpu cpu = CPU_X86_64; cpu < COUNT_OF(machines); cpu++)
		if (machines[cpu] == machine)
			return cpu;
	return CPU_UNKNOWN;
}

bool pe_has_magic(struct bytes head)
{
	// "MZ" alone starts too many texts. Every linker's stub has a NUL as its fourth byte.
	if (bytes_starts_with(head, LITERAL("MZ")))
		return (head.size >= 4 && !head.data[3]) ||
		       bytes_u32(head, bytes_u32(head, 0x3c)) == 0x4550;
	if (coff_is_big_object(head))
		return true;
	// An object has no magic: ask for a CPU, no optional header, and a likely first section.
	uint8_t initial = bytes_u8(head, 20);
	return cpu_of(bytes_u16(head, 0)) != CPU_UNKNOWN && bytes_u16(head, 2) &&
	       !bytes_u16(head, 16) && (initial == '.' || initial == '/' || initial == '_');
}

bool pe_read_layout(const struct source *source, struct layout *layout, struct error *error)
{
	AUTO(coff_headers_release) struct coff_headers headers = {0};
	bool readable = coff_headers_read(source, &headers, error);
	layout->format = headers.is_image ? BINARY_PE : BINARY_COFF;
	layout->cpu = cpu_of(headers.machine);
	if (!readable || !coff_list_sections(&headers, layout, error))
		return false;
	layout->has_sections = layout->sections.count > 0;
	layout->loading.is_signed = headers.directories[CERTIFICATES].size;
	// Symbols and their names come last, and reach to the end of the file.
	layout->tables_end = headers.has_symbols ? UINT64_MAX : 0;
	if (!layout_check_extent(layout, source->size, error))
		return false;
	*error = headers.damage;
	return !headers.damage.kind;
}
