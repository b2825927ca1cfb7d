#include "base/layout.h"

#include <inttypes.h>

// Many sections may share one long name; no name that matters is near this length.
#define LONGEST_NAME 128

bool layout_add(struct layout *layout, const struct bytes *name, struct section section)
{
	section.name = name ? string_from(bytes_slice(*name, 0, LONGEST_NAME)) : NULL;
	if ((!name || section.name) && vector_add(&layout->sections, section))
		return true;
	free(section.name);
	return false;
}

bool layout_check_extent(const struct layout *layout, uint64_t file_size, struct error *error)
{
	vector_each (section, &layout->sections)
		if (!range_fits(section->offset, section->size, file_size))
			return fail_damaged(error, section->offset,
					    "cut short: section %s claims %" PRIu64
					    " bytes, but the file has %" PRIu64 " in all",
					    section->name ? section->name : "?", section->size,
					    file_size);
	return true;
}

uint64_t layout_end(const struct layout *layout)
{
	uint64_t end = layout->tables_end;
	vector_each (section, &layout->sections)
		end = MAX(end, saturating_add(section->offset, section->size));
	return end;
}

void layout_release(struct layout *layout)
{
	vector_each (section, &layout->sections)
		free(section->name);
	free(layout->sections.items);
	free(layout->soname);
	string_list_release(&layout->needed);
	load_info_release(&layout->loading);
	*layout = (struct layout){0};
}
