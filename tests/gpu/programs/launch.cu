// Launches a kernel and checks what it wrote. It prints "ran" and exits with 0; or "refused" and
// the error, with 1, if the runtime cannot use this program's code; or anything else, with 2.
#include <cstdio>

enum { THREADS = 64 };

#ifdef SEPARATE
__device__ unsigned value_for(unsigned thread);
#else
#include "value.cu"
#endif

__global__ void fill(unsigned *values)
{
	values[threadIdx.x] = value_for(threadIdx.x);
}

// By number, since old toolkits lack some of the names.
static bool blames_the_build(int error)
{
	switch (error) {
	case 35:  // the driver is too old for this runtime
	case 98:  // invalid device function
	case 200: // invalid kernel image
	case 209: // no kernel image for the device
	case 218: // invalid PTX
	case 222: // the PTX is too new
	case 223: // the JIT is disabled
	case 300: // the link at run time failed
	case 500: // symbol not found
		return true;
	default:
		return false;
	}
}

static cudaError_t launch(unsigned values[THREADS])
{
	unsigned *on_gpu = NULL;
	size_t bytes = THREADS * sizeof(*values);
	cudaError_t error = cudaMalloc(&on_gpu, bytes);
	// The memory may still hold what the last program wrote.
	error = error ? error : cudaMemset(on_gpu, 0, bytes);
	if (error)
		return error;
	fill<<<1, THREADS>>>(on_gpu);
	error = cudaGetLastError();
	return error ? error : cudaMemcpy(values, on_gpu, bytes, cudaMemcpyDeviceToHost);
}

int main()
{
	unsigned values[THREADS];
	cudaError_t error = launch(values);
	if (error) {
		printf("%s: %s (%d)\n", blames_the_build(error) ? "refused" : "trouble",
		       cudaGetErrorName(error), (int)error);
		return blames_the_build(error) ? 1 : 2;
	}
	for (unsigned i = 0; i < THREADS; i++)
		if (values[i] != 3 * i + 1) {
			printf("thread %u wrote %u\n", i, values[i]);
			return 2;
		}
	puts("ran");
	return 0;
}
