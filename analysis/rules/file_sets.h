// Files of which a program loads the ones that suit: "ops_sm90.so" beside "ops_sm100.so",
// "cuda_v12/" beside "cuda_v13/", and bare cubins.
#pragma once

#include "analysis/rules/requirements.h"

// Fills in each file's `sets`.
void file_sets_find(struct requirements *requirements);

// Appends what the copies of a file for different CUDA versions have in common.
void describe_without_cuda_version(const char *place, struct buffer *into);
