#include "pe/layout.h"

#include "pe/sections.h"

static const char *cpu_name(unsigned machine)
{
	static const struct {
		unsigned machine;
		const char *name;
	} cpus[] = {{0x8664, "x86-64"}, {0x14c, "x86"}, {0xaa64, "aarch64"}, {0x1c4, "arm"}};
	array_each (cpu, cpus)
		if (cpu->machine == machine)
			return cpu->name;
	return NULL;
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
	return cpu_name(bytes_u16(head, 0)) && bytes_u16(head, 2) && !bytes_u16(head, 16) &&
	       (initial == '.' || initial == '/' || initial == '_');
}

bool pe_read_layout(const struct source *source, struct layout *layout, struct error *error)
{
	AUTO(coff_headers_release) struct coff_headers headers = {0};
	bool readable = coff_headers_read(source, &headers, error);
	layout->format = headers.is_image ? "PE" : "COFF";
	layout->cpu = cpu_name(headers.machine) ? cpu_name(headers.machine) : "unknown CPU";
	if (!readable || !coff_list_sections(&headers, layout, error))
		return false;
	layout->has_sections = layout->sections.count > 0;
	if (!layout_check_extent(layout, source->size, error))
		return false;
	*error = headers.damage;
	return !headers.damage.kind;
}
