// Reads the kernels of cubin and PTX entries into the model.
#pragma once

#include "model/wants.h"
#include "scan/learn/payload.h"

// Fills in file->kernels for these entries. WANT_NAMES decodes only the front of a large cubin, so
// it does not notice damage further on. A snapshot has its kernels already, or never will.
void kernels_load(struct scan *scan, struct host_file *file, const index_list *entries,
		  enum wanted wanted);

// What the names of an entry's kernels tell, at the least cost.
struct glance {
	bool has_kernel, is_nvidias;
};

bool entry_glance(struct payloads *payloads, const struct entry *entry, struct glance *glance,
		  struct error *error);
