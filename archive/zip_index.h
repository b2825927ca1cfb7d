// The end record and the index of a zip, as far as libarchive keeps them to itself.
#pragma once

#include "base/source.h"

#define LONGEST_ZIP_TAIL (0xffff + 22 + 20 + 56) // a comment, and the three records before it

struct zip_end {
	uint64_t members;
	uint64_t index_offset, index_bytes; // as stated
	bool is_followed;		    // by anything but zeros
	size_t records_bytes;		    // from the end of the index to the end of the file
	bool has_link;			    // known once the index has been read
};

// False if the last bytes of the file have no end record.
bool zip_end_read(struct bytes tail, struct zip_end *end);

// Whether it is the end of the zip that begins at `start`, and not of one that lies in or behind
// that. Offsets may count from there, or from the start of the file.
bool zip_end_fits(const struct zip_end *end, uint64_t start, uint64_t size);

struct deflated_member {
	uint64_t header_at, packed_bytes, size;
	uint32_t crc;
};

// In the order of the file.
typedef VECTOR(struct deflated_member) zip_index;

// Fails only if the file cannot be read. It stops at damage, which libarchive reports.
bool zip_index_read(const struct source *zip, struct zip_end *end, zip_index *index,
		    struct error *error);
// The last that starts before `offset`, or NULL.
const struct deflated_member *zip_index_before(const zip_index *index, uint64_t offset);
