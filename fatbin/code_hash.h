// Hashes for comparing builds. They follow the code, and not the build's folder or what else is in
// the module. Snapshots store them, so a change here needs a new snapshot version.
#pragma once

#include "fatbin/cubin.h"

struct cubin_hasher {
	const struct elf_image *cubin;
	uint64_t *names; // by symbol; 0 until needed
	struct buffer scratch;
	uint64_t instructions; // of the last function, with its literals
};

#define AUTO_CUBIN_HASHER AUTO(cubin_hasher_release) struct cubin_hasher

void cubin_hasher_release(struct cubin_hasher *hasher);
uint64_t cubin_hash_function(struct cubin_hasher *hasher, const struct cubin_function *function);
// The variables outside functions.
uint64_t cubin_hash_variables(const struct elf_image *cubin,
			      const struct cubin_resources *resources);

uint64_t ptx_hash_function(struct bytes text, struct buffer *scratch);
uint64_t ptx_hash_variable(struct bytes declaration, struct buffer *scratch);
