// The compute capabilities, with the toolkits and drivers that know each. known/gpu_models.h has
// the products.
#pragma once

#include "known/cuda_releases.h"

enum { ORIN = 87, THOR_OLD = 101, THOR = 110 };

// Jetsons are Arm machines too, and lie outside the desktop rules for cubins.
enum machines { ANY_MACHINE, ARM_MACHINE, JETSON };

struct architecture {
	uint32_t sm;
	const char *generation;
	const char *example;
	unsigned first_toolkit;
	unsigned last_toolkit, last_driver; // 0 while it is current
	enum machines machines;
};

extern const struct architectures {
	const struct architecture *items;
	size_t count;
} all_architectures;
// NULL for a number that the table lacks.
const struct architecture *architecture_of(uint32_t sm);
bool architecture_is_tegra(uint32_t sm);
bool toolkit_can_build(unsigned toolkit, const struct architecture *architecture);
