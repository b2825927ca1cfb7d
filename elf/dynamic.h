// For the files of elf/: the dynamic section. What it names is a help, not a need: it may point
// nowhere, or a stream may have let it pass. Only a failure to read what is there is a fault.
#pragma once

#include "elf/tables.h"

struct dynamic {
	struct tables *tables;
	struct buffer rows;
};

#define AUTO_DYNAMIC AUTO(dynamic_release) struct dynamic

// False if there is none.
bool dynamic_open(struct dynamic *dynamic);
void dynamic_release(struct dynamic *dynamic);
// Of the first row with that tag; 0 if there is none.
uint64_t dynamic_value(const struct dynamic *dynamic, uint64_t tag);
// Up to `most` bytes that would lie at this address in memory.
bool dynamic_load(const struct dynamic *dynamic, uint64_t address, uint64_t most,
		  struct buffer *into);

// The soname, the libraries that are needed and where to look for them.
void dynamic_read_names(struct tables *tables, struct layout *layout);
