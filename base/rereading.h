// For a stream whose maker can give any part of it again, but slowly. While the stream is first
// read, its reader says here which parts are likely to be asked for.
#pragma once

#include <stdatomic.h>

#include "base/spool.h"

struct copied_part {
	uint64_t offset, size, kept_at;
};

struct rereading {
	_Atomic uint64_t likely_until; // the end of what is passing now; the maker may read it
	struct spool *spool;
	bool is_costly; // anything that was not copied takes another pass over the whole input
	VECTOR(struct copied_part) copies;
};

// These do nothing with NULL. A copy that cannot be stored costs only time.
void rereading_expect(struct rereading *rereading, uint64_t end);
void rereading_copy(struct rereading *rereading, uint64_t offset, struct bytes part);
