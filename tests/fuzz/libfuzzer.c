// libFuzzer's way into the target that $FUZZ_TARGET names. It stops after $FUZZ_CPU_SECONDS.
#include <signal.h>
#include <time.h>

#include "base/memory.h"
#include "jit/worker/worker.h"
#include "tests/fuzz/targets.h"

#define SLOWEST_SECONDS 20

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
	const char *budget = getenv("FUZZ_CPU_SECONDS");
	clock_t started = clock();
	target((struct bytes){data, size});
	clock_t ended = clock();
	PROMISE(ended - started < SLOWEST_SECONDS * CLOCKS_PER_SEC);
	if (budget && ended / CLOCKS_PER_SEC >= strtol(budget, NULL, 10))
		raise(SIGUSR1); // libFuzzer prints its figures and exits with 0
	return 0;
}
