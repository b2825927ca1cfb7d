// gzip members in the data of a host file. No container uses this codec.
#define ZLIB_CONST
#include <inttypes.h>
#include <zlib.h>

#include "fatbin/codec.h"

static bool start(z_stream *stream)
{
	if (inflateInit2(stream, 16 + MAX_WBITS) == Z_OK)
		return true;
	memory_note_failure();
	return false;
}

size_t gzip_front(struct bytes packed, void *into, size_t size)
{
	z_stream stream = {.next_in = packed.data,
			   .avail_in = (uInt)MIN(packed.size, UINT32_MAX),
			   .next_out = into,
			   .avail_out = (uInt)MIN(size, UINT32_MAX)};
	if (!start(&stream))
		return 0;
	if (inflate(&stream, Z_FINISH) == Z_MEM_ERROR)
		memory_note_failure();
	inflateEnd(&stream);
	return stream.total_out;
}

bool gzip_measure(struct reader *input, uint64_t limit, uint64_t *packed_bytes,
		  uint64_t *decoded_bytes, struct error *error)
{
	uint8_t discarded[16 * KIB];
	z_stream stream = {0};
	int status = Z_OK;
	if (!start(&stream))
		return fail_memory(error);
	limit = MIN(limit, INT32_MAX);
	while (status == Z_OK && MAX(stream.total_in, stream.total_out) <= limit) {
		struct bytes next = reader_peek(input, stream.total_in + 1, 2 * stream.total_in);
		next = bytes_slice(next, stream.total_in, MIB);
		stream.next_in = next.data;
		stream.avail_in = (uInt)next.size;
		stream.next_out = discarded;
		stream.avail_out = sizeof(discarded);
		status = inflate(&stream, Z_NO_FLUSH);
	}
	const char *reason = stream.msg ? stream.msg : "it is cut short";
	*packed_bytes = stream.total_in;
	*decoded_bytes = stream.total_out;
	inflateEnd(&stream);
	if (status == Z_MEM_ERROR)
		return fail_memory(error);
	if (MAX(*packed_bytes, *decoded_bytes) > limit)
		return fail_curable(error, REMEDY_RAISE_ENTRY_SIZE, ERROR_LIMIT, input->offset,
				    "code in gzip is over the limit of %" PRIu64 " bytes", limit);
	return status == Z_STREAM_END ||
	       fail_damaged(error, input->offset, "code in gzip is not valid: %s", reason);
}
