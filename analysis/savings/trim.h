// Chooses what a build can do without, and keep its GPUs.
#pragma once

#include "analysis/savings/drop.h"

// What compression would save of an entry's shipped bytes, by its codec.
struct shrinkage {
	double saved_share[CODEC_COUNT];
};

struct trim {
	uint64_t limit;
	uint64_t now, reached; // the size as it is shipped, before and after
	target_list targets;   // if nothing is enough, all that can go
	bool compresses;       // `reached` counts on that too
};

// Drops no more targets than it takes to get within `limit`; 0 drops all that can go. No GPU is
// lost or moves to the JIT, and each container keeps its newest PTX. `shrinkage` may be NULL.
// Damaged input gets no targets.
void trim_make(const struct baseline *baseline, uint64_t limit, const struct shrinkage *shrinkage,
	       struct trim *trim);

static inline bool trim_is_enough(const struct trim *trim)
{
	return trim->reached <= trim->limit;
}
