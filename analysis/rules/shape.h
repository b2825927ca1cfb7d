// What the rules look at in a container.
#pragma once

#include "model/model.h"

struct shape {
	uint64_t images;	// a hash of all that decides whether it loads
	uint64_t plain_targets; // a hash of those that end in neither `a` nor `f`; 0 if it has none
	unsigned generations;	// the major versions that it has cubins for
	bool has_image, has_lto;
	bool is_nvidias; // see analysis/rules/nvidia_code.h
};

typedef VECTOR(struct shape) shape_list;

struct shape shape_of(const struct host_file *file, const struct container *container);
