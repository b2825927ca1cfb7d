// The headers of containers and entries. docs/maintainers/formats.md has the layout.
#pragma once

#include "fatbin/target.h"

#define CONTAINER_MAGIC LITERAL("\x50\xed\x55\xba\x01\x00\x10\x00")
#define BITCODE_MAGIC LITERAL("BC\xc0\xde")
#define CONTAINER_HEADER_BYTES 16
#define ENTRY_HEADER_BYTES 64 // the fixed part
#define ENTRY_VERSION 0x0101

enum entry_flag {
	FLAG_64_BIT = 0x1,
	FLAG_DEBUG = 0x2,
	FLAG_PRODUCER_CUDA = 0x4,
	FLAG_PRODUCER_OPENCL = 0x8,
	FLAG_HOST_LINUX = 0x10,
	FLAG_HOST_MAC = 0x20,
	FLAG_HOST_WINDOWS = 0x40,
	FLAG_LZ4 = 0x2000,
	FLAG_ZSTD = 0x8000,
	FLAG_OBFUSCATED = 0x10000,
	FLAG_SUFFIX_A = 0x100000,
	FLAG_SUFFIX_F = 0x200000,
};

enum codec { CODEC_NONE, CODEC_LZ4, CODEC_ZSTD, CODEC_GZIP, CODEC_UNKNOWN, CODEC_COUNT };

// Toolkit and PTX ISA versions, as numbers that compare: 12.9 is 1209.
#define VERSION(major, minor) ((major)*100 + (minor))

// A range of VERSIONs; both are 0 when there is none.
struct version_range {
	unsigned oldest, newest;
};

struct version_name {
	char text[16];
};

struct version_name version_name(unsigned version);

// The fixed part, field by field.
struct entry_header {
	uint16_t kind, version;
	uint32_t header_bytes;
	uint64_t stored_bytes;
	uint32_t packed_bytes, options_at;
	uint16_t minor, major;
	uint32_t sm, identifier_at, identifier_bytes;
	uint64_t flags, key, decoded_bytes;
};

struct entry_header entry_header_read(struct bytes header);
void entry_header_write(const struct entry_header *fields,
			uint8_t header[static ENTRY_HEADER_BYTES]);
void container_header_write(uint8_t header[static CONTAINER_HEADER_BYTES], uint64_t entry_bytes);
// These take the header with its strings, and give nothing for a string that lies outside it.
struct bytes entry_identifier(struct bytes header);
struct bytes entry_options(struct bytes header);

struct entry {
	uint64_t offset, payload_offset; // in the host file
	uint64_t kept_at; // in a container that is made up, where the payload can be read again
	// A member of a group (nvcc --concat) is charged its share of the group's stored bytes.
	uint64_t stored_bytes, decoded_bytes;
	struct target target;
	uint32_t header_bytes; // 0 for a cubin or PTX in no container
	uint32_t packed_bytes; // exact, when compressed
	uint32_t group_bytes;  // the decoded size of its group, or 0
	uint32_t group_offset; // its place in there
	uint32_t container;
	uint16_t major, minor; // of the code: for PTX, the ISA
	uint16_t toolkit;      // of a cubin, once scan/ has looked; else 0
	uint8_t codec;	       // enum codec
	bool obfuscated;       // obfuscated: listed, never decoded
	bool broken;	       // its header is at fault, and that has been reported
};

typedef VECTOR(struct entry) entry_list;

// `offset` is where the header lies. Fails, with *entry still filled in, on impossible sizes.
bool entry_from_header(const struct entry_header *header, uint64_t offset, struct entry *entry,
		       struct error *error);

// Appends the members of a group, whose whole header is given.
bool entry_group_expand(const struct entry *group, struct bytes header, entry_list *entries,
			struct error *error);

static inline unsigned entry_isa(const struct entry *entry)
{
	return VERSION((unsigned)entry->major, MIN(entry->minor, 99U));
}

// Whether it is a cubin or PTX that we can look into.
static inline bool entry_is_readable_code(const struct entry *entry)
{
	return !entry->obfuscated && !entry->broken &&
	       (entry->target.kind == KIND_CUBIN || kind_is_ptx_text(entry->target.kind));
}

// Whether it takes less to learn its kernels.
bool entry_is_cheaper(const struct entry *a, const struct entry *b);

// The cubins of one class are taken to come from one toolkit, which the smallest is asked for.
// There are 256 SM numbers, by two ABIs, by zstd or not. Larger numbers wrap around.
#define CUBIN_CLASSES 1024
#define CHEAP_CUBIN (256 * KIB)

static inline size_t cubin_abi_class(const struct entry *entry)
{
	return (entry->minor % 2U) * 2 + (entry->codec == CODEC_ZSTD);
}

static inline size_t cubin_class(const struct entry *entry)
{
	return entry->target.sm % (CUBIN_CLASSES / 4) * 4 + cubin_abi_class(entry);
}
