// Kernels that do no work. Source that tests __CUDA_ARCH__ leaves them for the other targets.
#pragma once

#include "base/bytes.h"

enum kernel_body { BODY_WORKS, BODY_RETURNS, BODY_TRAPS };

// From where its .nv.info says that it can exit. No instruction is decoded.
enum kernel_body cubin_kernel_body(struct bytes attributes, size_t code_bytes);
enum kernel_body ptx_kernel_body(struct bytes text);
