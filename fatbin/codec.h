// Decompresses payloads, whole or only as far as they are needed.
#pragma once

#include "base/reader.h"
#include "fatbin/entry.h"

const char *codec_name(enum codec codec);
// No valid payload expands by more.
uint64_t codec_largest_ratio(enum codec codec);

// One thread's buffers, reused from entry to entry. A zeroed decoder is ready.
struct decoder {
	struct buffer packed, decoded;
	struct ZSTD_DCtx_s *zstd;
	// The payload that `decoded` holds the front of. Members of a group share one.
	const void *store;
	uint64_t place;
	size_t ready, consumed;
};

void decoder_release(struct decoder *decoder);

// Decodes at least the first `wanted` bytes of an entry, or all of it. `payload` starts where the
// entry's payload does. The result is valid until the decoder is used again.
bool decoder_read(struct decoder *decoder, const struct entry *entry, const struct source *payload,
		  uint64_t wanted, struct bytes *decoded, struct error *error);

// Appends one frame.
bool zstd_append(struct bytes bytes, struct buffer *into, struct error *error);

// Measures a zstd frame at the start of `source` without decoding it. False if there is none, or
// if it does not state its decoded size.
bool zstd_frame_measure(const struct source *source, uint64_t *packed_bytes,
			uint64_t *decoded_bytes);

#define ZSTD_FIRST_BLOCK_BYTES (129 * KIB) // with the frame's header
// Decodes the first `size` bytes of a frame. *taken is how much of `packed` that needed.
bool zstd_frame_front(struct decoder *decoder, struct bytes packed, void *into, size_t size,
		      size_t *taken);

// Decodes up to `size` bytes of a gzip member, and returns how many it got.
size_t gzip_front(struct bytes packed, void *into, size_t size);
// Measures and checks the gzip member at the reader's offset, and leaves it unread.
bool gzip_measure(struct reader *input, uint64_t limit, uint64_t *packed_bytes,
		  uint64_t *decoded_bytes, struct error *error);
