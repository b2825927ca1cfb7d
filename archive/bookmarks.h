// Lets any part of a deflated member be read again without a copy of it. A bookmark is the state of
// the inflater at some offset, so a read costs only the way from the last one.
#pragma once

#include <stdatomic.h>

#include "base/reader.h"
#include "base/spool.h"

struct inflater;

struct bookmarked_member {
	uint64_t data_at, packed_bytes; // in the store of the zip's source
	const struct spool *spool;
	uint64_t first_bookmark_at, bookmarks;
};

// While the member is first read. The last two may be used by its reader, on another thread.
struct bookmarking {
	struct spool *spool;
	uint64_t data_at, packed_bytes, first_bookmark_at;
	uint64_t last_offset;
	bool has_failed;
	_Atomic uint64_t bookmarks;
	_Atomic uint64_t wanted_until; // bookmarks lie close together up to about there
};

// `input` stands at the member's data, and ends with it. Without a spool, there are no bookmarks.
void bookmarking_start(struct bookmarking *bookmarking, struct spool *spool,
		       const struct reader *input);
void bookmark_if_due(struct bookmarking *bookmarking, const struct inflater *inflater);
struct bookmarked_member bookmarking_result(const struct bookmarking *bookmarking);

// One thread's way into a member. Fill in the first two.
struct rereader {
	const struct bookmarked_member *member;
	struct source store;

	struct rereader *self; // a source has only a constant pointer
	struct reader input;
	struct inflater *inflater;
	struct buffer recent; // ends where the inflater stands
};

struct source rereader_source(struct rereader *rereader);
void rereader_release(struct rereader *rereader);
