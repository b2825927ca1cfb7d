// An append-only store for bytes that pass only once. The first few MiB stay in memory; the rest
// goes to a temporary file that has no name, so that nothing is ever left behind.
#pragma once

#include "base/store.h"
#include "base/temporary.h"

struct spool {
	struct buffer front;
	struct file overflow;
	uint64_t size;
};

// Not for use while another thread reads the spool.
bool spool_append(struct spool *spool, struct bytes bytes, struct error *error);
// As if it had appended zeros, most of which take no room.
bool spool_skip(struct spool *spool, uint64_t count, struct error *error);
struct source spool_source(const struct spool *spool);
struct store spool_store(const struct spool *spool);
void spool_release(struct spool *spool);
