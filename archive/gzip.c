// gzip goes straight to zlib, because libarchive's filter does not test the checksum.
#define ZLIB_CONST
#include <zlib.h>

#include "archive/walkers.h"

struct inflater {
	z_stream stream;
	struct reader *input;
	struct expansion_meter meter;
	bool between_members;
	struct error fault; // held back until the bytes before it are delivered
};

static void inflate_more(struct inflater *inflater, struct bytes next)
{
	z_stream *stream = &inflater->stream;
	if (inflater->between_members)
		inflateReset(stream);
	stream->next_in = next.data;
	stream->avail_in = (uInt)next.size;
	int status = inflate(stream, Z_NO_FLUSH);
	reader_skip(inflater->input, next.size - stream->avail_in);
	inflater->between_members = status == Z_STREAM_END;

	if (status == Z_MEM_ERROR)
		(void)fail_memory(&inflater->fault);
	else if (status == Z_BUF_ERROR)
		error_set(&inflater->fault, ERROR_DAMAGED, inflater->input->offset,
			  "cut short: the gzip stream has no end");
	else if (status != Z_OK && status != Z_STREAM_END)
		error_set(&inflater->fault, ERROR_DAMAGED, inflater->input->offset,
			  "bad gzip data or CRC: %s",
			  stream->msg ? stream->msg : "no reason given");
}

static bool pull_inflated(void *context, void *into, size_t capacity, size_t *got,
			  struct error *error)
{
	struct inflater *inflater = context;
	z_stream *stream = &inflater->stream;
	uInt room = (uInt)MIN(capacity, GIB);
	stream->next_out = into;
	stream->avail_out = room;

	while (stream->avail_out == room && !inflater->fault.kind) {
		struct bytes next = reader_peek(inflater->input, 1, READER_CHUNK);
		if (inflater->between_members && !next.size)
			break;
		if (inflater->between_members && !next.data[0]) // tape padding
			reader_skip(inflater->input, bytes_leading_zeros(next));
		else
			inflate_more(inflater, next);
	}
	*got = room - stream->avail_out;
	if (*got)
		return expansion_meter_add(&inflater->meter, *got, error);
	*error = reader_failed(inflater->input) ? inflater->input->error : inflater->fault;
	return !error->kind;
}

bool walk_gzip(struct reader *input, const struct archive_visitor *visitor, struct error *error)
{
	struct inflater inflater = {.input = input,
				    .meter = expansion_meter_start(visitor->expansion, input)};
	if (inflateInit2(&inflater.stream, 16 + MAX_WBITS) != Z_OK)
		return fail_memory(error);
	AUTO_READER contents = reader_of_stream(pull_inflated, &inflater);
	visitor->visit(visitor->context, &(struct member){.contents = &contents});
	inflateEnd(&inflater.stream);
	return true;
}
