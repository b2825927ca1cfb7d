#include "fatbin/entry.h"

#include <inttypes.h>
#include <stdio.h>

#include "fatbin/codec.h"

struct version_name version_name(unsigned version)
{
	struct version_name name;
	snprintf(name.text, sizeof(name.text), "%u.%u", version / 100, version % 100);
	return name;
}

struct entry_header entry_header_read(struct bytes header)
{
	return (struct entry_header){
		.kind = bytes_u16(header, 0x00),
		.version = bytes_u16(header, 0x02),
		.header_bytes = bytes_u32(header, 0x04),
		.stored_bytes = bytes_u64(header, 0x08),
		.packed_bytes = bytes_u32(header, 0x10),
		.options_at = bytes_u32(header, 0x14),
		.minor = bytes_u16(header, 0x18),
		.major = bytes_u16(header, 0x1a),
		.sm = bytes_u32(header, 0x1c),
		.identifier_at = bytes_u32(header, 0x20),
		.identifier_bytes = bytes_u32(header, 0x24),
		.flags = bytes_u64(header, 0x28),
		.key = bytes_u64(header, 0x30),
		.decoded_bytes = bytes_u64(header, 0x38),
	};
}

// The struct has the header's very layout, and every system that we build for is little-endian.
void entry_header_write(const struct entry_header *fields,
			uint8_t header[static ENTRY_HEADER_BYTES])
{
	_Static_assert(sizeof(*fields) == ENTRY_HEADER_BYTES &&
			       __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
		       "the layout");
	memcpy(header, fields, sizeof(*fields));
}

void container_header_write(uint8_t header[static CONTAINER_HEADER_BYTES], uint64_t entry_bytes)
{
	memcpy(header, CONTAINER_MAGIC.data, CONTAINER_MAGIC.size);
	store_little_endian(header + CONTAINER_MAGIC.size, sizeof(entry_bytes), entry_bytes);
}

struct bytes entry_identifier(struct bytes header)
{
	struct entry_header fields = entry_header_read(header);
	return bytes_slice(header, fields.identifier_at,
			   fields.identifier_at ? fields.identifier_bytes : 0);
}

struct bytes entry_options(struct bytes header)
{
	uint64_t record = entry_header_read(header).options_at;
	return bytes_slice(header, bytes_u32(header, record),
			   record ? bytes_u32(header, record + 4) : 0);
}

static enum codec codec_of(const struct entry_header *header)
{
	uint64_t flags = header->flags & (FLAG_LZ4 | FLAG_ZSTD);
	if (flags == FLAG_LZ4 || flags == FLAG_ZSTD)
		return flags == FLAG_LZ4 ? CODEC_LZ4 : CODEC_ZSTD;
	return flags || header->packed_bytes ? CODEC_UNKNOWN : CODEC_NONE;
}

static struct entry describe(const struct entry_header *header, uint64_t offset)
{
	enum codec codec = codec_of(header);
	return (struct entry){
		.offset = offset,
		.payload_offset = offset + header->header_bytes,
		.stored_bytes = header->stored_bytes,
		.decoded_bytes = codec == CODEC_NONE ? header->stored_bytes : header->decoded_bytes,
		.target = {.sm = header->sm,
			   .kind = header->kind,
			   .suffix = (char)(header->flags & FLAG_SUFFIX_A   ? 'a'
					    : header->flags & FLAG_SUFFIX_F ? 'f'
									    : 0)},
		.header_bytes = header->header_bytes,
		.packed_bytes = header->packed_bytes,
		.major = header->major,
		.minor = header->minor,
		.codec = (uint8_t)codec,
		.obfuscated = header->flags & FLAG_OBFUSCATED,
	};
}

static bool check_sizes(const struct entry *entry, struct error *error)
{
	const char *codec = codec_name(entry->codec);
	if (entry->codec == CODEC_NONE)
		return entry->stored_bytes || !entry_is_readable_code(entry) ||
		       fail_damaged(error, entry->offset, "the entry has no payload");
	if (entry->codec == CODEC_UNKNOWN)
		return fail(error, ERROR_UNSUPPORTED, entry->offset,
			    "the entry is compressed in an unknown way");
	if (!entry->packed_bytes || entry->packed_bytes > entry->stored_bytes)
		return fail_damaged(error, entry->offset,
				    "the entry claims %" PRIu32
				    " bytes of %s in a payload of %" PRIu64,
				    entry->packed_bytes, codec, entry->stored_bytes);
	if (!entry->decoded_bytes ||
	    entry->decoded_bytes / codec_largest_ratio(entry->codec) > entry->packed_bytes)
		return fail_damaged(error, entry->offset,
				    "%" PRIu32 " bytes of %s cannot decode to %" PRIu64,
				    entry->packed_bytes, codec, entry->decoded_bytes);
	return true;
}

bool entry_from_header(const struct entry_header *header, uint64_t offset, struct entry *entry,
		       struct error *error)
{
	*entry = describe(header, offset);
	entry->broken = !check_sizes(entry, error);
	return !entry->broken;
}

// A member's header does not state its length: it ends with the last of its strings.
static uint64_t member_header_bytes(struct bytes header)
{
	struct entry_header fields = entry_header_read(header);
	uint64_t end = ENTRY_HEADER_BYTES;
	if (fields.identifier_at)
		end = MAX(end, (uint64_t)fields.identifier_at + fields.identifier_bytes + 1);
	if (fields.options_at) {
		uint64_t text = bytes_u32(header, fields.options_at);
		end = MAX(end, (uint64_t)fields.options_at + 8);
		if (text)
			end = MAX(end,
				  text + bytes_u32(header, (uint64_t)fields.options_at + 4) + 1);
	}
	return (end + 7) & ~(uint64_t)7;
}

// A member's header size field holds its offset in the decoded group instead.
static bool read_member(const struct entry *group, struct bytes table, uint64_t offset,
			struct entry *member, struct error *error)
{
	struct entry_header header = entry_header_read(table);
	uint64_t header_bytes = member_header_bytes(table);
	*member = describe(&header, offset);
	if (header_bytes > table.size || member->codec != CODEC_NONE || !header.stored_bytes ||
	    header.kind == KIND_GROUP ||
	    !range_fits(header.header_bytes, header.stored_bytes, group->decoded_bytes))
		return fail_damaged(error, offset, "a member of a joined entry is not valid");
	member->header_bytes = (uint32_t)header_bytes;
	member->payload_offset = group->payload_offset;
	member->packed_bytes = group->packed_bytes;
	member->codec = group->codec;
	member->obfuscated |= group->obfuscated;
	member->group_bytes = (uint32_t)group->decoded_bytes;
	member->group_offset = header.header_bytes;
	member->stored_bytes = group->stored_bytes * member->decoded_bytes / group->decoded_bytes;
	return true;
}

bool entry_group_expand(const struct entry *group, struct bytes header, entry_list *entries,
			struct error *error)
{
	uint64_t at = entry_header_read(header).options_at;
	uint32_t count = bytes_u32(header, at);
	uint64_t end = at + bytes_u32(header, at + 4);
	if (at < ENTRY_HEADER_BYTES || !count || end > header.size ||
	    MAX(group->decoded_bytes, group->stored_bytes) > UINT32_MAX)
		return fail(error, ERROR_UNSUPPORTED, group->offset,
			    "a joined entry has no table of members that we can read");

	uint64_t charged = 0;
	for (at += 8; count; count--) {
		struct entry member;
		struct bytes rest = bytes_from(bytes_slice(header, 0, end), at);
		if (!read_member(group, rest, group->offset + at, &member, error))
			return false;
		member.stored_bytes =
			count == 1 ? group->stored_bytes - charged
				   : MIN(member.stored_bytes, group->stored_bytes - charged);
		charged += member.stored_bytes;
		at += member.header_bytes;
		if (!vector_add(entries, member))
			return fail_memory(error);
	}
	if (at + ENTRY_HEADER_BYTES <= end)
		return fail_damaged(error, group->offset,
				    "a joined entry has more members than it counts");
	return true;
}

// Cubins first, since only their front is needed.
bool entry_is_cheaper(const struct entry *a, const struct entry *b)
{
	if ((a->target.kind == KIND_CUBIN) != (b->target.kind == KIND_CUBIN))
		return a->target.kind == KIND_CUBIN;
	return a->decoded_bytes < b->decoded_bytes;
}
