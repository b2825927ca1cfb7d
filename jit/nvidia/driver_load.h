// Gets a module from the driver.
#pragma once

#include "jit/nvidia/driver_errors.h"

// Loads the task's image. As the CUDA runtime does, it links the task's inputs instead if there is
// no image for this GPU. On failure it gives NULL, and the reply says why.
cuda_module driver_load(const struct libcuda *driver, const struct task *task, struct reply *reply);
