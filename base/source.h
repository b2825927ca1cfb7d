// Bytes that can be read at any offset, from any thread. Files are read, never mapped: a mapped
// file that shrinks kills the process.
#pragma once

#include "base/buffer.h"

struct source {
	// Reads exactly `size` bytes at `offset`, which counts from the start of the whole store.
	bool (*read)(const void *store, uint64_t offset, void *into, size_t size,
		     struct error *error);
	const void *store; // must outlive the source
	uint64_t base, size;
};

struct source source_of_bytes(struct bytes bytes);

// As much of the range as exists.
struct source source_slice(const struct source *source, uint64_t offset, uint64_t size);

bool source_read(const struct source *source, uint64_t offset, void *into, size_t size,
		 struct error *error);

bool sources_compare(struct source a, struct source b, bool *are_equal, struct error *error);

// Replaces the buffer's contents with the range.
bool source_load(const struct source *source, uint64_t offset, uint64_t size, struct buffer *into,
		 struct error *error);
