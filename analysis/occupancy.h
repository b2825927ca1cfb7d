// How many threads of a kernel fit on one multiprocessor. Shared memory that is asked for at the
// launch is not in the file, and so is left out.
#pragma once

#include "model/model.h"

enum occupancy_limit {
	LIMIT_THREADS, // the multiprocessor is as full as whole blocks can make it
	LIMIT_REGISTERS,
	LIMIT_SHARED,
	LIMIT_BLOCKS,
	LIMIT_LAUNCH_BOUNDS, // the kernel takes no block of that size
};

struct occupancy {
	uint32_t threads, most_threads;
	uint32_t block; // 0 if nothing is known: for PTX, an unknown GPU or an old snapshot
	enum occupancy_limit limit;
};

// With a `block` of 0, for the size that fits most; of several such, the largest.
struct occupancy occupancy_of(const struct kernel *kernel, struct target target, uint32_t sm,
			      uint32_t block);
