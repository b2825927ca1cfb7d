// This machine's GPUs, as the driver reports them.
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "jit/worker/driver_file.h"

struct device {
	char name[128];
	uint32_t sm;	    // 86 for compute capability 8.6
	bool is_prohibited; // its compute mode admits no process
};

struct devices {
	VECTOR(struct device) all;
	unsigned cuda;		 // the newest CUDA version that the driver supports, as a VERSION
	struct driver_file file; // set even if the query fails
};

// Asks in a worker process. Fails with a plain sentence when there is no driver or no GPU.
// Free devices->all.items.
bool devices_query(struct devices *devices, struct error *error);
