// Code with only `a` and `f` images is for the GPUs that its callers choose, if the build has
// enough else.
#pragma once

#include "analysis/rules/requirements.h"

// Sets has_enough_plain_code for each build, and for those of its files that have some.
void suffixed_weigh(struct requirements *requirements, struct wants *wants);
// Whether it has such kernels of its own, that no plain ones in the same file excuse.
bool file_has_suffixed_kernels(const struct file_requirements *needs, struct wants *wants);
