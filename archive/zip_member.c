// A deflated member of a zip on disk. libarchive reads its header, but is slow to inflate.
#include <inttypes.h>
#include <isa-l/crc.h>

#include "archive/inflater.h"
#include "archive/unpacker.h"
#include "base/relay.h"

// What the inflating thread touches.
struct inflating {
	struct inflater *inflater;
	const struct deflated_member *listed;
	struct expansion_meter meter;
	struct bookmarking *bookmarking;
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
	if (inflater_position(inflater) != inflater->input->source.size)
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

	AUTO_FREE struct inflater *inflater = inflater_create(&input);
	if (!inflater)
		return false;
	AUTO(bookmarking_release) struct bookmarking bookmarking = {0};
	struct inflating inflating = {.bookmarking = &bookmarking,
				      .inflater = inflater,
				      .listed = listed,
				      .meter = expansion_meter_start(visitor->expansion, &input)};
	bookmarking_start(&bookmarking, visitor->spools, &input);
	AUTO_RELAY relay = {.pull = pull_inflated,
			    .context = &inflating,
			    .may_use_thread = visitor->may_unpack_ahead};
	struct checking checking = {&relay, listed, 0};
	AUTO_READER contents = reader_of_stream(pull_checked, &checking);
	contents.packed = input.is_stepwise ? &input : NULL;
	contents.rereading = bookmarking.spool ? &bookmarking.rereading : NULL;
	visitor->visit(visitor->context,
		       &(struct member){.index = unpacker->members,
					.name = name,
					.contents = &contents,
					.bookmarking = bookmarking.spool ? &bookmarking : NULL});
	return true;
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
