// CUDA's releases, each with its PTX ISA and its driver branch.
//
// A driver is described by the newest CUDA version it supports, the number in nvidia-smi's
// banner. Every floor and ceiling is such a VERSION.
#pragma once

#include "fatbin/entry.h"

#define ZSTD_NEEDS_CUDA VERSION(12, 4)
#define CONCAT_NEEDS_CUDA VERSION(13, 2)
#define SEEN_TO_REFUSE_CONCAT VERSION(13, 0)
#define THOR_RENAMED VERSION(13, 0)
// From this release on, nvJitLink mixes Jetson and desktop code, and knows Thor's old number.
#define JETSON_JOINED_DESKTOP VERSION(13, 2)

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
