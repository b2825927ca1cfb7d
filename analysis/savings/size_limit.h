// Which targets to leave out so that a build gets under a size limit, and keeps its GPUs.
#pragma once

#include "analysis/rules/requirements.h"

struct size_limit {
	uint64_t bytes;	       // the limit
	uint64_t now, reached; // the size as it is shipped, with and without the targets
	target_list targets;   // if nothing is enough, all that can go
};

// No GPU is lost or moves to the JIT, and each container keeps its newest PTX. Damaged input gets
// no targets.
void size_limit_meet(const struct model *model, const struct rules *rules, uint64_t bytes,
		     struct wants *wants, struct size_limit *limit);

static inline bool size_limit_is_met(const struct size_limit *limit)
{
	return limit->reached <= limit->bytes;
}
