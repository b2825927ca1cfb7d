// GPU architectures, toolkits and drivers, as data: a new one is a new row in tables.c.
//
// A driver is described by the newest CUDA version it supports, the number in nvidia-smi's
// banner. Every floor and ceiling is such a VERSION.
#pragma once

#include "fatbin/entry.h"

#define MOST_ARCHITECTURES 64
#define ZSTD_NEEDS_CUDA VERSION(12, 4)
#define CONCAT_NEEDS_CUDA VERSION(13, 2)

struct architecture {
	uint32_t sm;
	const char *generation;
	const char *example;
	unsigned first_toolkit;
	unsigned last_toolkit, last_driver; // 0 while it is current
	bool is_tegra;			    // outside the desktop rules for cubins
};

struct architectures {
	const struct architecture *items;
	size_t count;
};

struct architectures all_architectures(void);
// NULL for a number that the table lacks.
const struct architecture *architecture_of(uint32_t sm);
bool architecture_is_tegra(uint32_t sm);
bool toolkit_can_build(unsigned toolkit, const struct architecture *architecture);
unsigned newest_known_toolkit(void);
bool cuda_was_released(unsigned cuda);
// The newest toolkit whose cubins a driver for that CUDA version runs.
unsigned newest_toolkit_for_driver(unsigned cuda);

// The first CUDA version whose driver compiles this PTX ISA.
unsigned cuda_for_isa(unsigned isa);
// The oldest driver that runs this toolkit's cubins; 0 if the toolkit is 0.
unsigned cuda_floor_of_toolkit(unsigned toolkit);
// The driver branch, such as 535; 0 for a version that is newer than the table.
unsigned branch_of_cuda(unsigned cuda);

struct driver {
	unsigned cuda;		// 0 when no driver was named
	unsigned number;	// as given, such as 535; 0 when only the CUDA version is known
	bool beyond_table;	// so `cuda` is only a lower bound
	bool needs_own_toolkit; // too old for minor-version compatibility
};

// For 535.183.01, `number` is 535 and `minor` 183. An unknown minor is UINT64_MAX.
struct driver driver_numbered(unsigned number, uint64_t minor);

struct driver_name {
	char text[48];
};

// "535", or "for CUDA 13.9" when the branch is not known. Reads well after "driver ".
struct driver_name driver_name(unsigned cuda);
