#include "fatbin/codec.h"

#include <inttypes.h>
#include <lz4.h>
#include <zstd.h>

#define MOST_SPARE (16 * MIB)
#define SMALLEST_READ (4 * KIB)

struct job {
	struct decoder *decoder;
	const struct source *payload;
	size_t packed_bytes, whole, wanted;
};

// The old contents are dropped. Fresh pages cost more than decoding into them does, so the buffer
// gets some room to spare, and large pages if it will be filled.
static bool make_room(struct buffer *buffer, size_t size, bool will_fill)
{
	if (size >= buffer->capacity) {
		buffer_release(buffer);
		if (buffer_resize(buffer, size + MIN(size / 2, MOST_SPARE)) && will_fill)
			memory_prefer_large_pages(buffer->data, buffer->size);
	}
	return buffer_resize(buffer, size);
}

static bool load_packed(const struct job *job, size_t from, size_t size, struct error *error)
{
	struct buffer *packed = &job->decoder->packed;
	size = MIN(size, job->packed_bytes - from);
	if (!make_room(packed, (size_t)MIN(size, job->payload->size), true))
		return fail_memory(error);
	return source_load(job->payload, from, size, packed, error);
}

static bool fail_size(const struct job *job, size_t got, struct error *error)
{
	return fail_damaged(error, NO_OFFSET, "it decodes to %zu bytes, but claims %zu", got,
			    job->whole);
}

static bool copy_plain(const struct job *job, struct error *error)
{
	struct decoder *decoder = job->decoder;
	if (!source_read(job->payload, decoder->ready, decoder->decoded.data + decoder->ready,
			 job->wanted - decoder->ready, error))
		return false;
	decoder->ready = job->wanted;
	return true;
}

static bool decode_lz4(const struct job *job, struct error *error)
{
	struct decoder *decoder = job->decoder;
	char *into = (char *)decoder->decoded.data;
	if (job->whole > LZ4_MAX_INPUT_SIZE || job->packed_bytes > LZ4_MAX_INPUT_SIZE)
		return fail_damaged(error, NO_OFFSET, "it is too large for an LZ4 block");

	int wanted = (int)job->wanted;
	// A front is mostly names, which pack better than code, so its share of the input is tried
	// first.
	size_t share = (size_t)((uint64_t)job->packed_bytes * job->wanted / MAX(job->whole, 1));
	for (size_t size = MAX(share, SMALLEST_READ);
	     job->wanted < job->whole && size < job->packed_bytes; size *= 2) {
		if (!load_packed(job, 0, size, error))
			return false;
		if (LZ4_decompress_safe_partial((char *)decoder->packed.data, into,
						(int)decoder->packed.size, wanted,
						wanted) == wanted) {
			decoder->ready = job->wanted;
			return true;
		}
	}
	if (!load_packed(job, 0, job->packed_bytes, error))
		return false;
	int got = LZ4_decompress_safe((char *)decoder->packed.data, into, (int)job->packed_bytes,
				      (int)job->whole);
	if (got < 0)
		return fail_damaged(error, NO_OFFSET, "its LZ4 data is not valid");
	decoder->ready = (size_t)got;
	return decoder->ready == job->whole || fail_size(job, decoder->ready, error);
}

static bool fail_zstd(size_t code, struct error *error)
{
	return fail_damaged(error, NO_OFFSET, "its zstd data is not valid: %s",
			    ZSTD_getErrorName(code));
}

// Goes on from where the last call for this payload stopped.
static bool decode_zstd_front(const struct job *job, struct error *error)
{
	struct decoder *decoder = job->decoder;
	ZSTD_outBuffer out = {decoder->decoded.data, job->wanted, decoder->ready};
	if (!decoder->ready)
		ZSTD_DCtx_reset(decoder->zstd, ZSTD_reset_session_only);
	// zstd says how much it needs for its next block, and may still hold part of the last.
	for (size_t needed = 0; out.pos < out.size;) {
		if (!load_packed(job, decoder->consumed, needed, error))
			return false;
		ZSTD_inBuffer in = {decoder->packed.data, decoder->packed.size, 0};
		size_t before = out.pos;
		size_t code = ZSTD_decompressStream(decoder->zstd, &out, &in);
		if (ZSTD_isError(code))
			return fail_zstd(code, error);
		if (needed && !in.pos && out.pos == before)
			return fail_size(job, out.pos, error);
		needed = MAX(code, SMALLEST_READ);
		decoder->consumed += in.pos;
	}
	decoder->ready = out.pos;
	return true;
}

static bool decode_zstd(const struct job *job, struct error *error)
{
	struct decoder *decoder = job->decoder;
	if (!decoder->zstd && !(decoder->zstd = ZSTD_createDCtx()))
		return fail_memory(error);
	if (job->wanted < job->whole)
		return decode_zstd_front(job, error);
	if (!load_packed(job, 0, job->packed_bytes, error))
		return false;
	size_t got = ZSTD_decompressDCtx(decoder->zstd, decoder->decoded.data, job->whole,
					 decoder->packed.data, decoder->packed.size);
	if (ZSTD_isError(got))
		return fail_zstd(got, error);
	decoder->ready = got;
	return got == job->whole || fail_size(job, got, error);
}

static bool decode_gzip(const struct job *job, struct error *error)
{
	struct decoder *decoder = job->decoder;
	if (!load_packed(job, 0, job->packed_bytes, error))
		return false;
	decoder->ready =
		gzip_front(buffer_view(&decoder->packed), decoder->decoded.data, job->whole);
	return decoder->ready == job->whole || fail_size(job, decoder->ready, error);
}

static const struct {
	const char *name;
	uint64_t largest_ratio;
	bool (*decode)(const struct job *job, struct error *error);
} codecs[CODEC_COUNT] = {
	[CODEC_NONE] = {"none", 1, copy_plain},		 [CODEC_LZ4] = {"lz4", 256, decode_lz4},
	[CODEC_ZSTD] = {"zstd", 32768, decode_zstd},	 [CODEC_GZIP] = {"gzip", 1032, decode_gzip},
	[CODEC_UNKNOWN] = {"unknown", UINT64_MAX, NULL},
};

const char *codec_name(enum codec codec)
{
	return codecs[codec].name;
}

uint64_t codec_largest_ratio(enum codec codec)
{
	return codecs[codec].largest_ratio;
}

void decoder_release(struct decoder *decoder)
{
	buffer_release(&decoder->packed);
	buffer_release(&decoder->decoded);
	ZSTD_freeDCtx(decoder->zstd);
	*decoder = (struct decoder){0};
}

// Untouched pages cost nothing, so room for the whole is made even when only the front is wanted.
static bool begin_payload(const struct job *job, struct error *error)
{
	struct decoder *decoder = job->decoder;
	if (decoder->store == job->payload->store && decoder->place == job->payload->base &&
	    decoder->decoded.size == job->whole)
		return true;
	decoder->store = NULL;
	decoder->ready = decoder->consumed = 0;
	return make_room(&decoder->decoded, job->whole, job->wanted == job->whole) ||
	       fail_memory(error);
}

bool decoder_read(struct decoder *decoder, const struct entry *entry, const struct source *payload,
		  uint64_t wanted, struct bytes *decoded, struct error *error)
{
	if (entry->obfuscated || entry->broken || !codecs[entry->codec].decode)
		return fail(error, ERROR_UNSUPPORTED, NO_OFFSET, "it is %s",
			    entry->obfuscated ? "obfuscated" : "damaged or over a limit");
	size_t whole = entry->group_bytes ? entry->group_bytes : (size_t)entry->decoded_bytes;
	struct job job = {decoder, payload, entry->packed_bytes, whole,
			  entry->group_bytes ? whole : (size_t)MIN(wanted, whole)};
	if (!begin_payload(&job, error))
		return false;
	decoder->store = NULL;
	if (decoder->ready < job.wanted && !codecs[entry->codec].decode(&job, error))
		return false;
	decoder->store = payload->store;
	decoder->place = payload->base;
	*decoded = bytes_slice((struct bytes){decoder->decoded.data, decoder->ready},
			       entry->group_offset, entry->decoded_bytes);
	return true;
}

bool zstd_frame_measure(const struct source *source, uint64_t *packed_bytes,
			uint64_t *decoded_bytes)
{
	enum { LONGEST_HEADER = 18, BLOCK_HEADER = 3, RUN_BLOCK = 1, RESERVED_BLOCK = 3 };
	static const uint8_t dictionary_bytes[] = {0, 1, 2, 4};
	uint8_t header[LONGEST_HEADER];
	struct error ignored;
	if (!source_read(source, 0, header, sizeof(header), &ignored))
		return false;
	unsigned long long content = ZSTD_getFrameContentSize(header, sizeof(header));
	if (content == ZSTD_CONTENTSIZE_UNKNOWN || content == ZSTD_CONTENTSIZE_ERROR)
		return false;

	// RFC 8878, section 3.1.1.
	unsigned descriptor = header[4];
	bool single_segment = descriptor & 0x20;
	uint64_t at = 5U + !single_segment + dictionary_bytes[descriptor & 3] +
		      (descriptor >> 6 ? 1U << (descriptor >> 6) : single_segment);
	// Real blocks are far from tiny; the bound keeps a run of empty ones from costing time.
	for (uint64_t block = 0, left = content / KIB + 16; !(block & 1); left--) {
		if (!left || !source_read(source, at, header, BLOCK_HEADER, &ignored))
			return false;
		block = bytes_field((struct bytes){header, BLOCK_HEADER}, 0, BLOCK_HEADER);
		if ((block >> 1 & 3) == RESERVED_BLOCK || block >> 3 > ZSTD_BLOCKSIZE_MAX)
			return false;
		at += BLOCK_HEADER + ((block >> 1 & 3) == RUN_BLOCK ? 1 : block >> 3);
	}
	*packed_bytes = at + (descriptor & 4 ? 4 : 0);
	*decoded_bytes = content;
	return *packed_bytes <= source->size;
}

bool zstd_frame_front(struct decoder *decoder, struct bytes packed, void *into, size_t size,
		      size_t *taken)
{
	ZSTD_outBuffer out = {into, size, 0};
	ZSTD_inBuffer in = {packed.data, packed.size, 0};
	if (!decoder->zstd && !(decoder->zstd = ZSTD_createDCtx())) {
		memory_note_failure();
		return false;
	}
	decoder->store = NULL;
	ZSTD_DCtx_reset(decoder->zstd, ZSTD_reset_session_only);
	size_t code = ZSTD_decompressStream(decoder->zstd, &out, &in);
	*taken = MAX(in.pos, KIB);
	return !ZSTD_isError(code) && out.pos == size;
}

bool zstd_append(struct bytes bytes, struct buffer *into, struct error *error)
{
	enum { LEVEL = 3 }; // near nvcc's default, and far quicker than its --compress-mode=size
	size_t before = into->size;
	if (!buffer_resize(into, before + ZSTD_compressBound(bytes.size)))
		return fail_memory(error);
	size_t size = ZSTD_compress(into->data + before, into->size - before, bytes.data,
				    bytes.size, LEVEL);
	into->size = before + (ZSTD_isError(size) ? 0 : size);
	return !ZSTD_isError(size) || fail_memory(error);
}
