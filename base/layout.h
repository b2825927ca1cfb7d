// The sections of a host file, as elf/ and pe/ both report them.
#pragma once

#include "base/binary.h"
#include "base/load_info.h"
#include "base/source.h"

struct section {
	char *name; // NULL when the file's names could not be read
	uint64_t offset, size;
	bool is_data; // neither code, debug information nor one of the linker's tables
};

struct layout {
	enum binary_format format;
	enum cpu cpu;
	VECTOR(struct section) sections; // those with bytes in the file, in table order
	bool has_sections;		 // false when the table is absent or unreadable
	uint64_t tables_end;		 // of a section table that may follow the sections
	char *soname;			 // or NULL
	string_list needed;		 // shared libraries that it links to
	struct load_info loading;
};

// A reader fills in what it can, and returns false with the first fault that it met.
typedef bool layout_reader(const struct source *source, struct layout *layout, struct error *error);

bool layout_add(struct layout *layout, const struct bytes *name, struct section section);
// Fails for the first section that reaches past the end of the file.
bool layout_check_extent(const struct layout *layout, uint64_t file_size, struct error *error);
// Where the sections and their table end; what follows was appended to the file.
uint64_t layout_end(const struct layout *layout);
void layout_release(struct layout *layout);
