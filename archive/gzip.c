// gzip does not go through libarchive, whose filter is slower and does not test the checksum.
#include "archive/inflater.h"
#include "archive/walkers.h"
#include "base/relay.h"

struct gzip {
	struct inflater *inflater;
	struct expansion_meter meter;
	bool is_in_member;
};

// Members may follow each other, and a tape pads the last with zeros.
static bool find_member(struct reader *input)
{
	for (struct bytes next; (next = reader_peek(input, 1, READER_CHUNK)).size;) {
		if (next.data[0])
			return true;
		reader_skip(input, bytes_leading_zeros(next));
	}
	return false;
}

// isal_inflate() would do this, but forgets the flags of a header that comes in two parts.
static void read_header(struct inflater *inflater)
{
	enum { FLAGS_FIELD = 3, RESERVED_FLAGS = 0xe0 };
	struct isal_gzip_header header = {0};
	if (bytes_u8(reader_peek(inflater->input, FLAGS_FIELD + 1, 0), FLAGS_FIELD) &
	    RESERVED_FLAGS)
		error_set(&inflater->fault, ERROR_DAMAGED, NO_OFFSET,
			  "cannot unpack: the gzip header has unknown flags");
	isal_inflate_reset(&inflater->state);
	inflater->state.crc_flag = ISAL_GZIP_NO_HDR_VER;
	for (int status = ISAL_END_INPUT; status == ISAL_END_INPUT && !inflater->fault.kind;) {
		inflater_feed(inflater);
		status = isal_read_gzip_header(&inflater->state, &header);
		inflater_settle(inflater, status, false);
	}
}

static bool pull_inflated(void *context, void *into, size_t capacity, size_t *got,
			  struct error *error)
{
	struct gzip *gzip = context;
	struct inflater *inflater = gzip->inflater;
	while (!inflater->fault.kind && (gzip->is_in_member || find_member(inflater->input))) {
		if (!gzip->is_in_member)
			read_header(inflater);
		*got = inflater_run(inflater, into, capacity);
		gzip->is_in_member = !inflater_has_ended(inflater);
		if (*got)
			return expansion_meter_add(&gzip->meter, *got, error);
	}
	*got = 0;
	inflater->fault.offset = inflater->input->offset;
	*error = reader_failed(inflater->input) ? inflater->input->error : inflater->fault;
	return !error->kind;
}

bool walk_gzip(struct reader *input, const struct archive_visitor *visitor, struct error *error)
{
	AUTO_FREE struct inflater *inflater = inflater_create(input);
	if (!inflater)
		return fail_memory(error);
	struct gzip gzip = {inflater, expansion_meter_start(visitor->expansion, input), false};
	AUTO_RELAY relay = {.pull = pull_inflated,
			    .context = &gzip,
			    .may_use_thread = visitor->may_unpack_ahead};
	AUTO_READER contents = reader_of_stream(relay_pull, &relay);
	visitor->visit(visitor->context, &(struct member){.contents = &contents});
	return true;
}
