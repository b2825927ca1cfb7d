// Lets any part of a deflated member be read again without a copy of the whole. A bookmark is the
// state of the inflater at some offset, so a read costs only the way from the last one.
#pragma once

#include "base/reader.h"
#include "base/rereading.h"

struct inflater;

// Rows of one size in a spool. Each starts with an offset in the member, and they rise.
struct spooled_table {
	const struct spool *spool;
	uint64_t at, rows;
};

struct bookmarked_member {
	uint64_t data_at, packed_bytes; // in the store of the zip's source; 0 if it has only copies
	struct spooled_table bookmarks, copies;
};

// One for the inflating thread, and one for the reading thread. NULL if none are wanted.
struct bookmark_spools {
	struct spool *bookmarks, *copies;
};

// While the member is first read.
struct bookmarking {
	struct rereading rereading;
	struct spool *spool;
	uint64_t data_at, packed_bytes, first_at, last_offset;
	bool has_failed;
	_Atomic uint64_t count;
};

// `input` stands at the member's data, and ends with it.
void bookmarking_start(struct bookmarking *bookmarking, struct bookmark_spools spools,
		       const struct reader *input);
void bookmark_if_due(struct bookmarking *bookmarking, const struct inflater *inflater);
struct bookmarked_member bookmarking_finish(const struct bookmarking *bookmarking);
void bookmarking_release(struct bookmarking *bookmarking);

// One thread's way into a member. Fill in the first two.
struct rereader {
	const struct bookmarked_member *member;
	struct source store;

	bool has_missed;       // in a member that has only copies
	struct rereader *self; // a source has only a constant pointer
	struct reader input;
	struct inflater *inflater;
	struct buffer recent; // ends where the inflater stands
};

struct source rereader_source(struct rereader *rereader);
void rereader_release(struct rereader *rereader);
