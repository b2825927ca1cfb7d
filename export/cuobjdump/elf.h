// cuobjdump's --dump-elf, as far as the format is publicly known. docs/cuobjdump.md says where it
// differs.
#pragma once

#include "export/cuobjdump/text.h"

bool page_add_elf(struct page *page, const struct elf_image *cubin,
		  const struct cubin_resources *resources, struct error *error);
// The records of one .nv.info section.
void page_add_attributes(struct page *page, const struct elf_image *cubin, struct bytes records);
// "(null)" for a symbol without a name, or one that does not exist.
void page_add_symbol_name(struct page *page, const struct elf_image *cubin, uint32_t index);
