#include "base/digest.h"

#include <nettle/sha2.h>

_Static_assert(sizeof(struct sha256_ctx) <= sizeof(struct digesting), "room for Nettle's state");

void digest_start(struct digesting *digesting)
{
	sha256_init((struct sha256_ctx *)digesting);
}

void digest_add(struct digesting *digesting, struct bytes bytes)
{
	sha256_update((struct sha256_ctx *)digesting, bytes.size, bytes.data);
}

struct digest digest_finish(struct digesting *digesting)
{
	struct digest digest;
	sha256_digest((struct sha256_ctx *)digesting, DIGEST_BYTES, digest.bytes);
	return digest;
}
