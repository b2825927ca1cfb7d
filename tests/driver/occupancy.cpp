// Reads "SM registers shared_bytes most_threads block" from each line, and prints the threads that
// the toolkit's own calculator fits on one SM. A block of 0 asks for the best size.
#include <cstdio>
#include <cuda/devices>
#include <cuda_occupancy.h>

// So that the runtime need not be linked.
const char *cudaGetErrorString(cudaError_t)
{
	return "";
}

int main()
{
	int sm, block;
	cudaOccFuncAttributes kernel;
	while (scanf("%d %d %zu %d %d", &sm, &kernel.numRegs, &kernel.sharedSizeBytes,
		     &kernel.maxThreadsPerBlock, &block) == 5) {
		const auto traits = cuda::arch_traits_for(cuda::compute_capability{sm});
		cudaOccDeviceProp gpu;
		gpu.computeMajor = sm / 10;
		gpu.computeMinor = sm % 10;
		gpu.maxThreadsPerBlock = traits.max_threads_per_block;
		gpu.maxThreadsPerMultiprocessor = traits.max_threads_per_multiprocessor;
		gpu.regsPerBlock = traits.max_registers_per_block;
		gpu.regsPerMultiprocessor = traits.max_registers_per_multiprocessor;
		gpu.warpSize = traits.warp_size;
		gpu.sharedMemPerBlock = traits.max_shared_memory_per_block;
		gpu.sharedMemPerMultiprocessor = traits.max_shared_memory_per_multiprocessor;
		gpu.sharedMemPerBlockOptin = traits.max_shared_memory_per_block_optin;
		gpu.reservedSharedMemPerBlock = traits.reserved_shared_memory_per_block;
		gpu.numSms = 1;
		cudaOccDeviceState state;
		cudaOccResult result;
		int grid;
		if ((!block &&
		     cudaOccMaxPotentialOccupancyBlockSize(&grid, &block, &gpu, &kernel, &state)) ||
		    cudaOccMaxActiveBlocksPerMultiprocessor(&result, &gpu, &kernel, &state, block,
							    0))
			return 1;
		printf("%d\n", result.activeBlocksPerMultiprocessor * block);
	}
}
