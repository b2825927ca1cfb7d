#include "scan/host/linking.h"

#include <stdio.h>

#include "elf/layout.h"
#include "model/cuda_library.h"
#include "pe/imports.h"
#include "pe/layout.h"
#include "scan/walk/visit.h"

static bool concerns_cuda(const struct layout *layout)
{
	vector_each (name, &layout->needed)
		if (cuda_part_of(*name))
			return true;
	return layout->soname && cuda_part_of(layout->soname);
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
	snprintf(file->format, sizeof(file->format), "%s", layout->format ? layout->format : "");
	snprintf(file->cpu, sizeof(file->cpu), "%s", layout->cpu ? layout->cpu : "");
	file->soname = layout->soname;
	file->needed = layout->needed;
	file->loading = layout->loading;
	layout->soname = NULL;
	layout->needed = (string_list){0};
	layout->loading = (struct load_info){0};
}

static layout_reader *open_host(struct file_system *system, const char *path,
				struct watched_file *file)
{
	if (!watched_file_open(system, path, file))
		return NULL;
	AUTO_READER input = reader_of_source(&file->source);
	struct content content = content_recognise(&input);
	return content.type == CONTENT_HOST ? content.read_layout : NULL;
}

bool linking_read(struct file_system *system, const char *path, struct host_file *file,
		  bool *has_fatbin)
{
	AUTO_WATCHED_FILE opened = {0};
	AUTO(layout_release) struct layout layout = {0};
	struct error ignored; // the scan reports it, if the file is loaded
	layout_reader *read_layout = open_host(system, path, &opened);
	if (!read_layout)
		return false;
	linking_reader(read_layout, false)(&opened.source, &layout, &ignored);
	vector_each (section, &layout.sections)
		*has_fatbin |= section->name && text_starts_with(section->name, ".nv_fatb");
	linking_take(&layout, file);
	return true;
}

void linking_read_symbols(struct file_system *system, const char *path, struct load_info *loading)
{
	AUTO_WATCHED_FILE opened = {0};
	layout_reader *read_layout = open_host(system, path, &opened);
	if (read_layout)
		(read_layout == pe_read_layout ? pe_read_symbols : elf_read_symbols)(&opened.source,
										     loading);
}
