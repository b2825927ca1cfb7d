// SHA-256, by which Python's packages know their files.
#pragma once

#include "base/source.h"

#define DIGEST_BYTES 32

struct digest {
	uint8_t bytes[DIGEST_BYTES];
};

// The system's state, which must not be moved.
struct digesting {
	uint64_t state[16];
};

void digest_start(struct digesting *digesting);
void digest_add(struct digesting *digesting, struct bytes bytes);
// Due after every start.
struct digest digest_finish(struct digesting *digesting);

bool digest_source(const struct source *source, struct digest *digest, struct error *error);

struct digest_text {
	char text[2 * DIGEST_BYTES + 1];
};

// "sha256=" and unpadded URL-safe base64.
struct digest_text digest_for_record(const struct digest *digest);
struct digest_text digest_in_hex(const struct digest *digest);
bool digest_from_hex(struct bytes text, struct digest *digest);
void base64_append(struct bytes bytes, struct buffer *into);

static inline bool digests_equal(const struct digest *a, const struct digest *b)
{
	return bytes_equal(BYTES_IN(a->bytes), BYTES_IN(b->bytes));
}
