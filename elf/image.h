// Every section and symbol of an ELF file that lies in memory.
#pragma once

#include "base/buffer.h"

struct elf_section {
	struct bytes name;
	struct bytes contents; // empty unless the file has all of them
	uint64_t offset, size, flags, item_size, alignment;
	uint32_t type, link, info;
};

struct elf_symbol {
	struct bytes name;
	uint64_t value, size;
	uint32_t section; // 0 when undefined
	uint8_t type, binding, other;
};

// Borrows from the bytes that it was read from.
struct elf_image {
	uint8_t os_abi, abi_version;
	uint16_t type, machine;
	uint32_t version, flags;
	uint64_t size;			     // of those bytes
	uint64_t extent;		     // the end of the last table
	VECTOR(struct elf_section) sections; // by index
	VECTOR(struct elf_symbol) symbols;   // .symtab, by index
};

#define AUTO_ELF_IMAGE AUTO(elf_image_release) struct elf_image

// Offsets in an error count from the start of `bytes`.
bool elf_image_read(struct bytes bytes, struct elf_image *image, struct error *error);
void elf_image_release(struct elf_image *image);

// NULL if there is none.
const struct elf_section *elf_image_section(const struct elf_image *image, const char *name);

// The descriptor of the first note in a note section.
struct bytes elf_note_descriptor(const struct elf_section *section);
