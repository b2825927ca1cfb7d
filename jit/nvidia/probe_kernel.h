// A kernel of our own, which can be launched because we know what it does: each thread stores a
// number made from its index and an argument.
#pragma once

#include "fatbin/entry.h"

#define PROBE_KERNEL "fatscope_probe"
#define PROBE_THREADS 64

// Its PTX, under the given header. The parameters are a device address and a 32-bit seed.
void probe_kernel_write(unsigned isa, struct target target, struct buffer *into);
uint32_t probe_kernel_value(uint32_t seed, uint32_t thread);
