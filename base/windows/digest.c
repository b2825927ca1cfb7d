#include "base/digest.h"

#include "base/windows/win32.h"

#include <bcrypt.h>

enum { ALGORITHM, HASH };

static void **handles_of(struct digesting *digesting)
{
	return (void **)digesting->state;
}

void digest_start(struct digesting *digesting)
{
	void **handles = handles_of(digesting);
	handles[ALGORITHM] = handles[HASH] = NULL;
	if (BCryptOpenAlgorithmProvider(&handles[ALGORITHM], BCRYPT_SHA256_ALGORITHM, NULL, 0) ||
	    BCryptCreateHash(handles[ALGORITHM], &handles[HASH], NULL, 0, NULL, 0, 0))
		memory_note_failure();
}

void digest_add(struct digesting *digesting, struct bytes bytes)
{
	for (; bytes.size; bytes = bytes_from(bytes, GIB))
		// NOLINTNEXTLINE(performance-no-int-to-ptr): it only reads, but takes no const
		BCryptHashData(handles_of(digesting)[HASH], (PUCHAR)(uintptr_t)bytes.data,
			       (ULONG)MIN(bytes.size, GIB), 0);
}

struct digest digest_finish(struct digesting *digesting)
{
	void **handles = handles_of(digesting);
	struct digest digest = {{0}};
	BCryptFinishHash(handles[HASH], digest.bytes, DIGEST_BYTES, 0);
	BCryptDestroyHash(handles[HASH]);
	BCryptCloseAlgorithmProvider(handles[ALGORITHM], 0);
	return digest;
}
