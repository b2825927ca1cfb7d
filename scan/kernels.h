// Reads the kernels of cubin and PTX entries into the inventory.
#pragma once

#include "scan/payload.h"

// Fills in file->kernels for those of `entries` that can be read. DETAIL_NAMES decodes only the
// front of a large cubin, so it does not notice damage further on. A snapshot has its kernels
// already, or never will.
void kernels_load(struct inventory *inventory, struct host_file *file, const index_list *entries,
		  enum kernel_detail detail);
void kernels_load_all(struct inventory *inventory, enum kernel_detail detail);

// NULL unless the entry's kernels were read.
const struct kernel_set *kernels_of(const struct host_file *file, const struct entry *entry);

// After DETAIL_CODE, the hash of an entry that cannot be looked into; else 0.
uint64_t stored_hash_of(const struct host_file *file, const struct entry *entry);

// Whether the entry defines a kernel, at the least cost.
bool entry_has_kernel(struct payloads *payloads, struct entry *entry, bool *has_kernel,
		      struct error *error);
