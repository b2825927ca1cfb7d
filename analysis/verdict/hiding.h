// Which faults are one cause, and which cause explains which other. A fault is a cause that has not
// yet taken others in.
#pragma once

#include "analysis/verdict/causes.h"

// A fault comes before those that it may hide.
int faults_compare(const void *a, const void *b);
// A framework's before its extensions', those before NVIDIA's, and then the larger.
int files_compare_prominence(const struct host_file *a, const struct host_file *b);

// Whether the GPU is one of those that it has taken in.
bool cause_is_on(const struct cause *cause, const struct gpu_check *gpu);
bool causes_are_same(const struct cause *cause, const struct cause *fault);
bool cause_hides(const struct cause *cause, const struct cause *fault);
