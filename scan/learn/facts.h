// The facts that a verdict needs and headers lack. Each decodes as little as it can.
#pragma once

#include "scan/scan.h"

// Sets has_kernel and is_nvidias.
void facts_examine(struct scan *scan, struct host_file *file, const index_list *containers);
// Sets is_linked. No header says which container a device link wrote, but its kernels are all
// those of the link's inputs.
void facts_find_links(struct scan *scan, struct host_file *file);
// Sets entry->toolkit for cubins. One small cubin speaks for all those with the same target, ELF
// ABI and codec.
void facts_find_toolkits(struct scan *scan, struct host_file *file);
void facts_find_variables(struct scan *scan, struct host_file *file, const index_list *entries);
