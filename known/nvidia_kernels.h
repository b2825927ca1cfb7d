// The kernels of NVIDIA's libraries, by name: the one sign of them that survives a static link.
#pragma once

#include "base/bytes.h"

// Takes the name as it is stored. Many of NVIDIA's have names that anyone might use, and get false.
bool kernel_name_is_nvidias(struct bytes name);
