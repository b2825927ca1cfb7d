#include "pe/sections.h"

bool coff_list_sections(const struct coff_headers *headers, struct layout *layout,
			struct error *error)
{
	return coff_list_sections_alone(headers, layout, error);
}
