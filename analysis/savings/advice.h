// Changes to a build's flags that would save enough to be worth saying.
#pragma once

#include "analysis/savings/trim.h"

enum advice_kind {
	ADVICE_COMPRESS, // the entries that are not compressed
	ADVICE_ZSTD,	 // in place of LZ4
	ADVICE_NO_DEBUG,
	ADVICE_FEWER_TARGETS,
	ADVICE_KINDS,
};

struct saving {
	struct cost concerned; // what it is about
	uint64_t stored;
	int64_t packed; // what one codec saves in the file, it can lose in the package
	enum advice_kind kind;
	bool is_sampled;
};

struct advice {
	VECTOR(struct saving) savings; // the largest first; they overlap, and do not add up
	struct trim trim;	       // the targets to drop
	bool is_unmeasured;	       // a snapshot has no code to compress
	bool lacks_room;	       // for a temporary copy of some code
};

// These want a sample of the entries, a few dozen for each codec. Damaged input gets no advice.
void advice_make(const struct baseline *baseline, struct advice *advice);
// Only what it takes to get within the limit: targets, and where they are not enough, compression.
void advice_make_for_limit(const struct baseline *baseline, uint64_t limit, struct advice *advice);
void advice_release(struct advice *advice);

struct entry_filter {
	bool (*takes)(const void *context, size_t file, size_t entry); // NULL takes all
	const void *context;
};

// What compressing those entries would save, by a sample likewise.
struct saving saving_by_zstd(const struct baseline *baseline, struct entry_filter filter);
