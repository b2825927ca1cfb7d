// cuobjdump's layouts, as version 13.2 prints them. Each function appends to the page, and escapes
// whatever came from a file.
#pragma once

#include "fatbin/cubin.h"

typedef VECTOR(struct bytes) item_list;

struct page {
	struct buffer text;
	bool unicode;
	uint64_t limit; // on the text, for listings that a hostile cubin could blow up
};

static inline bool page_is_full(const struct page *page)
{
	return page->text.size > page->limit;
}

void page_add_name(struct page *page, struct bytes name);
void page_add_lines(struct page *page, struct bytes lines);

// "Fatbin elf code:" and what follows. `header` includes its strings.
void page_add_header(struct page *page, struct bytes header, const char *indent);
// What follows the name of an extracted PTX file.
void page_add_ptxas_options(struct page *page, struct bytes header, const char *arch);

// With no `names`, these show every function.
void page_add_resources(struct page *page, const struct elf_image *cubin,
			const struct cubin_resources *resources, const item_list *names);
void page_add_sass(struct page *page, struct bytes disassembly, const item_list *names);

void page_add_symbols(struct page *page, const struct elf_image *cubin);
