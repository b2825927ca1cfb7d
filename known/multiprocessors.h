// What one streaming multiprocessor of each GPU can hold at once.
#pragma once

#include <stdint.h>

#define WARP_THREADS 32
#define MULTIPROCESSOR_REGISTERS 65536
#define REGISTER_UNIT 256 // a warp gets a multiple of it

struct multiprocessor {
	uint32_t sm;
	uint32_t threads, blocks;
	uint32_t shared_kib, shared_unit;
	uint32_t reserved_bytes; // of shared memory, for each block
	uint32_t block_registers;
	uint32_t partitions; // each has an equal part of the registers
};

// NULL for a GPU that the table lacks.
const struct multiprocessor *multiprocessor_of(uint32_t sm);
