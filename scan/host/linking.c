#include "scan/host/linking.h"

#include "elf/layout.h"
#include "known/frameworks.h"
#include "pe/imports.h"
#include "pe/layout.h"

static bool concerns_cuda(const struct layout *layout)
{
	vector_each (name, &layout->needed)
		if (cuda_part_of(*name) || framework_of_library(*name))
			return true;
	vector_each (section, &layout->sections)
		if (section->name && text_equal(section->name, ".nv_fatbin"))
			return true;
	return layout->loading.is_program ||
	       (layout->soname &&
		(cuda_part_of(layout->soname) || framework_of_library(layout->soname)));
}

static bool read_elf_with_symbols(const struct source *source, struct layout *layout,
				  struct error *error)
{
	bool is_sound = elf_read_layout(source, layout, error);
	if (concerns_cuda(layout))
		elf_read_symbols(source, &layout->loading);
	return is_sound;
}

static bool read_pe_with_imports(const struct source *source, struct layout *layout,
				 struct error *error)
{
	bool is_sound = pe_read_layout(source, layout, error);
	pe_read_imports(source, layout);
	return is_sound;
}

layout_reader *linking_reader(layout_reader *read_layout, bool symbols)
{
	if (read_layout == pe_read_layout)
		return read_pe_with_imports;
	return read_layout == elf_read_layout && symbols ? read_elf_with_symbols : read_layout;
}

void linking_take(struct layout *layout, struct host_file *file)
{
	file->format = layout->format;
	file->cpu = layout->cpu;
	file->soname = layout->soname;
	file->needed = layout->needed;
	file->loading = layout->loading;
	layout->soname = NULL;
	layout->needed = (string_list){0};
	layout->loading = (struct load_info){0};
}
