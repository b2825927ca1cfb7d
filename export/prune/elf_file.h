// The tables of a linked ELF file for x86-64 or aarch64, as they are stored.
#pragma once

#include <elf.h>

#include "export/prune/program.h"

struct elf_file {
	const struct source *source;
	Elf64_Ehdr header;
	VECTOR(Elf64_Phdr) segments;
	VECTOR(Elf64_Shdr) sections;
};

#define AUTO_ELF_FILE AUTO(elf_file_release) struct elf_file

bool elf_file_read(const struct source *source, struct elf_file *elf, struct error *error);
void elf_file_release(struct elf_file *elf);

// Calls `visit` with each row of a table, and its offset in the file.
typedef bool row_visitor(void *context, struct bytes row, uint64_t offset, struct error *error);
bool elf_each_row(const struct elf_file *elf, const Elf64_Shdr *table, size_t row_bytes,
		  row_visitor *visit, void *context, struct error *error);

bool elf_read_program(const struct source *source, struct program *program, struct error *error);

static inline bool section_has_bytes(const Elf64_Shdr *section)
{
	return section->sh_type != SHT_NOBITS && section->sh_type != SHT_NULL && section->sh_size;
}
