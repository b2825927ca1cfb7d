// Targets that a build could do without, all of them together.
#pragma once

#include "model/model.h"

// Plain code for a GPU that we know.
bool target_may_be_spare(struct target target);

// In each container that has one of them, every GPU that it serves has another image: a cubin for
// a cubin, and either kind for PTX. The newest PTX stays, for GPUs to come; so do `a` and `f`
// targets, which may hold other kernels.
void spare_targets_find(const struct model *model, target_list *spare);
