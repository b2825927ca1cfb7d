// libFuzzer's way into the target that $FUZZ_TARGET names.
#include "base/memory.h"
#include "cmd/worker.h"
#include "tests/fuzz/targets.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerInitialize(const int *count, const char *const **arguments);

int LLVMFuzzerInitialize(const int *count, const char *const **arguments)
{
	become_worker_if_asked(*arguments, (size_t)*count);
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static fuzz_target *target;
	if (!target)
		target = fuzz_target_named(getenv("FUZZ_TARGET"));
	target((struct bytes){data, size});
	return 0;
}
