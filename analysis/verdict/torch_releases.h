// What PyTorch's past wheels on PyPI, for x86-64 Linux, are known to serve. These are hints, and
// never change a verdict. docs/no-kernel-image.md says how they were found.
#pragma once

#include "model/model.h"

// If the file is PyTorch's own, a release that serves a GPU which later ones dropped, and runs on
// a driver for that CUDA version (0 for any). Else NULL.
const char *older_torch_for(const struct host_file *file, uint32_t sm, unsigned driver_cuda);
// Whether the file's wheel pins a release that has no code for the GPU.
bool pinned_torch_lacks(const struct host_file *file, uint32_t sm);
