// Finds NVIDIA's static libraries in a file of any name.
//
// The linker puts a file's own objects first, so its first kernel has its own list of targets. A
// library that was linked in shows as a run of containers with other lists. So does a stale object,
// which is why the names of the kernels must agree.
#pragma once

#include "analysis/rules/shape.h"
#include "model/wants.h"

// Sets is_nvidias in the shapes, which go by container. With `trusts_lists`, a run needs no names
// if it has a wide container whose list is neither a part nor an extension of the file's own.
void nvidia_code_find(const struct host_file *file, bool trusts_lists, struct wants *wants,
		      shape_list *shapes);

// NVIDIA's portable kernels have cubins for at least so many major versions.
#define WIDE_GENERATIONS 3
// For a file whose first kernel is not its own: those for one generation, beside a wide one.
void nvidia_code_mark_narrow(shape_list *shapes);
