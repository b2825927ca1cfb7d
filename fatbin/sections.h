// What the bytes of an entry are for.
#pragma once

#include "elf/image.h"

// Snapshots store one number for each, in this order.
enum section_kind {
	SECTION_CODE,
	SECTION_SECOND_CODE, // .nv.capmerc and .nv.merc, from sm_100 on
	SECTION_CONSTANTS,
	SECTION_VARIABLES,
	SECTION_ATTRIBUTES,
	SECTION_SYMBOLS,
	SECTION_RELOCATIONS,
	SECTION_UNWIND, // .debug_frame, which every build has
	SECTION_DEBUG,	// what -G and -lineinfo add
	SECTION_KINDS,
};

// They leave out the ELF file's own tables, its padding and sections of no known kind.
struct section_sizes {
	uint32_t of[SECTION_KINDS];
};

// SECTION_KINDS for one that we do not know.
enum section_kind section_kind_of(struct bytes name);
struct section_sizes cubin_section_sizes(const struct elf_image *cubin);
