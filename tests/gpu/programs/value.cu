// In a device-linked program, this is the other input.
__device__ __noinline__ unsigned value_for(unsigned thread)
{
	return 3 * thread + 1;
}
