// The end record and the index of a zip, as far as libarchive keeps them to itself.
#pragma once

#include "base/spool.h"

#define LONGEST_ZIP_TAIL (0xffff + 22 + 20 + 56) // a comment, and the three records before it

struct zip_end {
	uint64_t members;
	uint64_t index_offset, index_bytes; // as stated
	bool is_followed;		    // by anything but zeros
	size_t records_bytes;		    // from the end of the index to the end of the file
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

struct zip_row {
	struct deflated_member member; // whatever its method
	struct bytes name, whole;
	bool is_deflated, is_link;
};

typedef void zip_row_visitor(void *context, const struct zip_row *row);

// These fail only if the file cannot be read. They stop at damage, which libarchive reports.
bool zip_index_read(const struct source *zip, const struct zip_end *end, zip_index *index,
		    struct error *error);
bool zip_each_row(const struct source *zip, zip_row_visitor *visit, void *context,
		  struct error *error);
bool zip_tail_load(const struct source *zip, struct buffer *tail, struct error *error);

// Its bytes as they are stored.
bool zip_member_data(const struct source *zip, const struct deflated_member *member,
		     struct source *data, struct error *error);
// Of one that is stored or deflated.
bool zip_member_extract(const struct source *zip, const struct zip_row *row, struct spool *into,
			struct error *error);

#define ZIP_HEADER_BYTES 30 // the fixed part of a member's own header

static inline size_t zip_header_bytes(struct bytes header)
{
	return (size_t)ZIP_HEADER_BYTES + bytes_u16(header, 26) + bytes_u16(header, 28);
}

// The last that starts before `offset`, or NULL.
const struct deflated_member *zip_index_before(const zip_index *index, uint64_t offset);
