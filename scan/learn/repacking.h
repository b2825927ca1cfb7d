// Compresses entries afresh, to measure what other compiler flags would save.
#pragma once

#include "scan/scan.h"

// Fills in file->repackings for these entries, which must be readable code.
void repackings_try(struct scan *scan, struct host_file *file, const index_list *entries);
