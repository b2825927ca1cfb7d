// From the CUDA Programming Guide's table of compute capabilities, and from arch_traits.h and
// cuda_occupancy.h of CUDA 13.5. `make driver-test` holds the rows to those two.
#include "known/multiprocessors.h"

#include "base/memory.h"

static const struct multiprocessor multiprocessors[] = {
	// SM, threads, blocks, shared KiB, its unit, reserved, registers of a block, partitions
	{50, 2048, 32, 64, 256, 0, 65536, 4},	   {52, 2048, 32, 96, 256, 0, 65536, 4},
	{53, 2048, 32, 64, 256, 0, 32768, 4},	   {60, 2048, 32, 64, 256, 0, 65536, 2},
	{61, 2048, 32, 96, 256, 0, 65536, 4},	   {62, 2048, 32, 64, 256, 0, 32768, 4},
	{70, 2048, 32, 96, 256, 0, 65536, 4},	   {72, 2048, 32, 96, 256, 0, 65536, 4},
	{75, 1024, 16, 64, 256, 0, 65536, 4},	   {80, 2048, 32, 164, 128, 1024, 65536, 4},
	{86, 1536, 16, 100, 128, 1024, 65536, 4},  {87, 1536, 16, 164, 128, 1024, 65536, 4},
	{88, 1536, 16, 100, 128, 1024, 65536, 4},  {89, 1536, 24, 100, 128, 1024, 65536, 4},
	{90, 2048, 32, 228, 128, 1024, 65536, 4},  {100, 2048, 32, 228, 128, 1024, 65536, 4},
	{101, 1536, 24, 228, 128, 1024, 65536, 4}, {103, 2048, 32, 228, 128, 1024, 65536, 4},
	{107, 1024, 16, 228, 128, 1024, 65536, 4}, {110, 1536, 24, 228, 128, 1024, 65536, 4},
	{120, 1536, 24, 100, 128, 1024, 65536, 4}, {121, 1536, 24, 100, 128, 1024, 65536, 4},
};

const struct multiprocessor *multiprocessor_of(uint32_t sm)
{
	array_each (row, multiprocessors)
		if (row->sm == sm)
			return row;
	return NULL;
}
