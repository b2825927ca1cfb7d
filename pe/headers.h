// The guard in front of LLVM, whose C API aborts the process on a damaged file. It checks the
// headers, and makes a copy in which nothing that LLVM follows can be wrong.
#pragma once

#include "base/source.h"

#define COFF_SECTION_BYTES 40

struct data_directory {
	uint32_t address, size;
};

struct coff_headers {
	bool is_image, is_dll, is_wide;
	struct data_directory directories[16]; // of an image
	unsigned machine;
	uint32_t section_count;
	size_t table_offset;
	struct buffer copy; // everything up to the end of the section table, then the string table
	bool has_symbols;
	uint64_t extent;     // where the last section claims to end
	struct error damage; // a fault that the copy was mended for
};

// Whether the head starts an object with more than 65,279 sections.
bool coff_is_big_object(struct bytes head);

bool coff_headers_read(const struct source *source, struct coff_headers *headers,
		       struct error *error);
void coff_headers_release(struct coff_headers *headers);

struct bytes coff_section_row(const struct coff_headers *headers, uint32_t index);
// "/123" is a decimal offset into the string table, and "//AAAAAA" one in base 64.
bool coff_long_name_offset(struct bytes field, uint64_t *offset);
