// Files of which a program loads the ones that suit: "ops_sm90.so" beside "ops_sm100.so",
// "cuda_v12/" beside "cuda_v13/", and bare cubins.
#pragma once

#include "analysis/rules/requirements.h"

// Fills in each file's `sets`.
void file_sets_find(struct requirements *requirements);

// Appends what the copies of a file for different CUDA versions have in common.
void describe_without_cuda_version(const char *place, struct buffer *into);

// A package that is built on a framework loads the copy for that one's CUDA version.
enum copy_fate { COPY_MAY_BE_TAKEN, COPY_PASSED_OVER, COPY_NONE_FITS };

enum copy_fate copy_fate_of(const struct requirements *requirements,
			    const struct file_requirements *needs);
