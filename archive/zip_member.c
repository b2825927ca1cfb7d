// A plain member of a zip. libarchive can read any, but is slow to inflate.
#include <inttypes.h>
#include <isa-l/crc.h>

#include "archive/inflater.h"
#include "archive/unpacker.h"
#include "base/relay.h"
#include "base/text.h"

// What the inflating thread touches.
struct inflating {
	struct inflater *inflater;
	const struct deflated_member *listed;
	struct expansion_meter meter;
	struct bookmarking *bookmarking;
	uint64_t end; // of its data, in the input
};

// What the reading thread does.
struct checking {
	struct relay *relay;
	const struct deflated_member *listed;
	uint32_t crc;
};

static bool pull_inflated(void *context, void *into, size_t capacity, size_t *got,
			  struct error *error)
{
	struct inflating *inflating = context;
	struct inflater *inflater = inflating->inflater;
	bookmark_if_due(inflating->bookmarking, inflater);
	if ((*got = inflater_run(inflater, into, capacity)))
		return expansion_meter_add(&inflating->meter, *got, error);
	if ((*error = inflater->fault).kind)
		return false;
	if (inflater_position(inflater) != inflating->end)
		return fail_damaged(
			error, NO_OFFSET,
			"cannot unpack: its compressed data ends before its stated size");
	// Some writers give only the low half of a large size.
	return (uint32_t)inflater->given == (uint32_t)inflating->listed->size ||
	       fail_damaged(error, NO_OFFSET,
			    "cannot unpack: it has %" PRIu64 " bytes, but claims %" PRIu64,
			    inflater->given, inflating->listed->size);
}

static bool pull_checked(void *context, void *into, size_t capacity, size_t *got,
			 struct error *error)
{
	struct checking *checking = context;
	if (!relay_pull(checking->relay, into, capacity, got, error))
		return false;
	checking->crc = crc32_gzip_refl(checking->crc, into, *got);
	return *got || checking->crc == checking->listed->crc ||
	       fail_damaged(error, NO_OFFSET,
			    "cannot unpack: its CRC is %#" PRIx32 ", but should be %#" PRIx32,
			    checking->crc, checking->listed->crc);
}

// The size and then the packed size, if the header has ZIP64's field.
static struct bytes wide_sizes(struct bytes header)
{
	enum { ZIP64_FIELD = 1 };
	struct bytes rest = bytes_slice(header, ZIP_HEADER_BYTES + bytes_u16(header, 26),
					bytes_u16(header, 28));
	while (rest.size && bytes_u16(rest, 0) != ZIP64_FIELD)
		rest = bytes_from(rest, 4U + bytes_u16(rest, 2));
	return bytes_slice(rest, 4, bytes_u16(rest, 2));
}

// A writer to a pipe leaves the numbers 0.
static bool agrees(uint32_t narrow, uint64_t wide, uint64_t in_index)
{
	uint64_t in_header = narrow == UINT32_MAX ? wide : narrow;
	return in_header == in_index || !in_header;
}

static bool is_plain_header(struct bytes header, uint64_t size,
			    const struct deflated_member *listed)
{
	enum { ENCRYPTED = 0x2041, DEFLATE = 8 };
	return zip_header_bytes(header) == size && bytes_starts_with(header, ZIP_MAGIC) &&
	       !(bytes_u16(header, 6) & ENCRYPTED) && bytes_u16(header, 8) == DEFLATE &&
	       (bytes_u32(header, 14) == listed->crc || !bytes_u32(header, 14)) &&
	       agrees(bytes_u32(header, 18), bytes_u64(wide_sizes(header), 8),
		      listed->packed_bytes) &&
	       agrees(bytes_u32(header, 22), bytes_u64(wide_sizes(header), 0), listed->size);
}

static bool pull_stored(void *context, void *into, size_t capacity, size_t *got,
			struct error *error)
{
	struct reader *input = context;
	struct bytes next = reader_next(input, capacity);
	memcpy(into, next.data, *got = next.size);
	*error = input->error;
	error->offset = NO_OFFSET;
	return next.size || !error->kind;
}

// `input` stands at the member's data, and ends with it. False if memory ran out.
static bool visit_data(struct reader *input, const struct deflated_member *listed, bool is_deflated,
		       const struct archive_visitor *visitor, struct bookmark_spools spools,
		       struct member member)
{
	AUTO_FREE struct inflater *inflater = inflater_create(input);
	if (!inflater)
		return false;
	AUTO(bookmarking_release) struct bookmarking bookmarking = {0};
	struct inflating inflating = {.bookmarking = &bookmarking,
				      .inflater = inflater,
				      .listed = listed,
				      .meter = expansion_meter_start(visitor->expansion, input),
				      .end = input->offset + listed->packed_bytes};
	bookmarking_start(&bookmarking, spools, input);
	AUTO_RELAY relay = {.pull = is_deflated ? pull_inflated : pull_stored,
			    .context = is_deflated ? (void *)&inflating : input,
			    .may_use_thread = is_deflated && visitor->may_unpack_ahead};
	struct checking checking = {&relay, listed, 0};
	AUTO_READER contents = reader_of_stream(pull_checked, &checking);
	contents.packed = input->is_stepwise ? input : NULL;
	contents.rereading = bookmarking.spool ? &bookmarking.rereading : NULL;
	contents.stated_size = listed->size;
	member.contents = &contents;
	member.bookmarking = bookmarking.spool ? &bookmarking : NULL;
	visitor->visit(visitor->context, &member);
	return true;
}

bool zip_visit_deflated(const struct unpacker *unpacker, const struct archive_visitor *visitor,
			const char *name)
{
	const struct source *zip = &unpacker->input->source;
	uint64_t data_at = (uint64_t)archive_filter_bytes(unpacker->archive, -1);
	const struct deflated_member *listed = zip_index_before(unpacker->index, data_at);
	if (!listed || !range_fits(data_at, listed->packed_bytes, zip->size))
		return false;
	struct source until_end = source_slice(zip, 0, data_at + listed->packed_bytes);
	AUTO_READER input = reader_of_source(&until_end);
	reader_seek(&input, listed->header_at);
	struct bytes header = reader_peek(&input, ZIP_HEADER_BYTES, READER_CHUNK);
	// A failed read stays in the input, and so becomes the member's fault.
	if (!reader_failed(&input) && !is_plain_header(header, data_at - listed->header_at, listed))
		return false;
	reader_seek(&input, data_at);
	input.is_stepwise = unpacker->input->is_stepwise;

	return visit_data(&input, listed, true, visitor, visitor->spools,
			  (struct member){.index = unpacker->members, .name = name});
}

// The rest of one member's data, in a stream.
struct data_stream {
	struct reader *zip;
	uint64_t end;
};

static bool pull_data(void *context, void *into, size_t capacity, size_t *got, struct error *error)
{
	struct data_stream *data = context;
	uint64_t wanted = MIN(capacity, data->end - data->zip->offset);
	struct bytes next;
	for (*got = 0; (next = reader_next(data->zip, wanted - *got)).size; *got += next.size)
		memcpy((uint8_t *)into + *got, next.data, next.size);
	*error = data->zip->error;
	error->offset = NO_OFFSET;
	return *got || !wanted ||
	       (!error->kind && fail_damaged(error, NO_OFFSET, "cut short: the member has no end"));
}

// Some fields give a member another name, or a type.
static bool has_plain_fields(struct bytes header)
{
	enum { UNICODE_NAME = 0x7075, ATTRIBUTES = 0x6c78 };
	for (struct bytes rest = bytes_from(header, ZIP_HEADER_BYTES + bytes_u16(header, 26));
	     rest.size; rest = bytes_from(rest, 4U + bytes_u16(rest, 2)))
		if (bytes_u16(rest, 0) == UNICODE_NAME || bytes_u16(rest, 0) == ATTRIBUTES ||
		    rest.size < 4U + bytes_u16(rest, 2))
			return false;
	return true;
}

// NULL unless the header is whole, and says all that there is to know of its member.
static char *take_header(struct reader *zip, struct deflated_member *member, bool *is_deflated)
{
	enum { HARMLESS_FLAGS = 0x806, DEFLATE = 8 };
	size_t size = zip_header_bytes(reader_peek(zip, ZIP_HEADER_BYTES, READER_CHUNK));
	struct bytes header = bytes_slice(reader_peek(zip, size, READER_CHUNK), 0, size);
	struct bytes name = bytes_slice(header, ZIP_HEADER_BYTES, bytes_u16(header, 26));
	*member = (struct deflated_member){zip->offset, bytes_u32(header, 18),
					   bytes_u32(header, 22), bytes_u32(header, 14)};
	if (member->packed_bytes == UINT32_MAX && member->size == UINT32_MAX) {
		member->size = bytes_u64(wide_sizes(header), 0);
		member->packed_bytes = bytes_u64(wide_sizes(header), 8);
	}
	*is_deflated = bytes_u16(header, 8) == DEFLATE;
	bool is_plain =
		header.size == size && bytes_starts_with(header, ZIP_MAGIC) &&
		!(bytes_u16(header, 6) & ~HARMLESS_FLAGS) && has_plain_fields(header) &&
		name.size && name.data[0] != '.' && member->packed_bytes < INT64_MAX &&
		(*is_deflated ? member->packed_bytes
			      : !bytes_u16(header, 8) && member->packed_bytes == member->size) &&
		(name.data[name.size - 1] != '/' || !member->size);
	for (size_t i = 0; i < name.size; i++)
		is_plain &= name.data[i] >= ' ' && name.data[i] <= '~' && name.data[i] != '\\';
	char *copy = is_plain ? string_from(name) : NULL;
	reader_skip(zip, copy ? size : 0);
	return copy;
}

size_t zip_visit_plain_front(struct reader *zip, const struct archive_visitor *visitor)
{
	for (size_t index = 0;; index++) {
		struct deflated_member member;
		bool is_deflated;
		AUTO_FREE char *name = take_header(zip, &member, &is_deflated);
		if (!name)
			return index;
		struct data_stream data = {zip, zip->offset + member.packed_bytes};
		AUTO_READER input = reader_of_stream(pull_data, &data);
		bool is_stepwise = input.is_stepwise = zip->is_stepwise;
		input.offset = zip->offset;
		zip->is_stepwise = false;
		if (!text_ends_with(name, "/") && visitor->wants(visitor->context, index, name))
			visit_data(&input, &member, is_deflated, visitor,
				   (struct bookmark_spools){0},
				   (struct member){.index = index, .name = name});
		reader_skip(zip, data.end - zip->offset);
		zip->is_stepwise = is_stepwise;
	}
}

bool zip_member_data(const struct source *zip, const struct deflated_member *member,
		     struct source *data, struct error *error)
{
	uint8_t header[ZIP_HEADER_BYTES];
	if (!source_read(zip, member->header_at, header, sizeof(header), error))
		return false;
	*data = source_slice(zip, member->header_at + zip_header_bytes(BYTES_IN(header)),
			     member->packed_bytes);
	return (bytes_starts_with(BYTES_IN(header), ZIP_MAGIC) &&
		data->size == member->packed_bytes) ||
	       fail_damaged(error, member->header_at, "the zip's index leads to no member");
}

bool zip_member_extract(const struct source *zip, const struct zip_row *row, struct spool *into,
			struct error *error)
{
	struct source data;
	if (!zip_member_data(zip, &row->member, &data, error))
		return false;
	AUTO_READER packed = reader_of_source(&data);
	AUTO_FREE struct inflater *inflater = inflater_create(&packed);
	AUTO_READER inflated = reader_of_stream(inflater_pull, inflater);
	struct reader *input = row->is_deflated ? &inflated : &packed;
	uint32_t crc = 0;
	if (!inflater)
		return fail_memory(error);
	for (struct bytes next; (next = reader_next(input, row->member.size - into->size)).size;) {
		crc = crc32_gzip_refl(crc, next.data, next.size);
		if (!spool_append(into, next, error))
			return false;
	}
	*error = input->error;
	return !reader_failed(input) &&
	       ((crc == row->member.crc && into->size == row->member.size) ||
		fail_damaged(
			error, row->member.header_at,
			"cannot unpack %.*s: only stored and deflated members can be rewritten",
			(int)MIN(row->name.size, 200), row->name.data));
}
