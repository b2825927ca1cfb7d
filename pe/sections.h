// Lists the sections that have bytes in the file, from headers that have been checked.
#pragma once

#include "base/layout.h"
#include "pe/headers.h"

// Asks LLVM. No LLVM can be linked for Windows, so there it is the next one.
bool coff_list_sections(const struct coff_headers *headers, struct layout *layout,
			struct error *error);
// tests/unit/pe_sections_test.c holds this equal to LLVM's answer.
bool coff_list_sections_alone(const struct coff_headers *headers, struct layout *layout,
			      struct error *error);

// For both. `name` is the text that the row holds or points to.
bool coff_add_section(struct bytes row, const char *name, struct section section,
		      struct layout *layout);
