// The names of generations in TORCH_CUDA_ARCH_LIST. PyTorch reads them in two ways: in its own
// build (select_compute_arch.cmake), and in that of an extension (cpp_extension.py).
#pragma once

#include "base/bytes.h"

// Each meaning is a list of numbers, with spaces between them.
struct torch_name {
	const char *name;
	const char *in_extension; // which refuses NAME+PTX
	const char *in_build, *in_build_with_ptx;
};

// In any letter case; NULL if there is none.
const struct torch_name *torch_name_find(struct bytes name);
