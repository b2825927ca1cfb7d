// For the files of elf/. libelf wants a whole file, and a package member passes only once. So
// libelf is given a compact copy: the ELF header with its two tables moved up behind it.
#pragma once

#include "base/layout.h"
#include "elf/library.h"

struct tables {
	const struct source *source;
	bool wide, big_endian;
	GElf_Ehdr header;
	struct buffer copy;
	Elf *elf;
	struct error fault; // the first one
};

#define AUTO_TABLES AUTO(tables_release) struct tables

#define SIZE_OF(tables, type) ((tables)->wide ? sizeof(Elf64_##type) : sizeof(Elf32_##type))
#define OFFSET_OF(tables, type, member)                                                            \
	((tables)->wide ? offsetof(Elf64_##type, member) : offsetof(Elf32_##type, member))

static inline size_t word_size(const struct tables *tables)
{
	return tables->wide ? 8 : 4;
}

static inline uint64_t elf_field(struct bytes bytes, uint64_t offset, size_t width, bool big_endian)
{
	return big_endian ? bytes_field_big_endian(bytes, offset, width)
			  : bytes_field(bytes, offset, width);
}

bool tables_read_header(struct tables *tables, struct error *error);
// After the header. A table that cannot be read is left out, and its fault is noted.
bool tables_open(struct tables *tables, struct error *error);
void tables_release(struct tables *tables);

void tables_note_fault(struct tables *tables, const struct error *fault);
bool tables_load(const struct tables *tables, const char *what, uint64_t offset, uint64_t count,
		 size_t row_size, struct buffer *into, struct error *error);
bool tables_next_segment(const struct tables *tables, int *index, uint32_t type,
			 GElf_Phdr *segment);
