#include "base/parallel.h"
#include "tests/support/test.h"

static void run_out_of_memory(void *context, size_t index, unsigned worker)
{
	(void)context;
	if (worker || index)
		memory_note_failure();
}

TEST(running_out_of_memory_spoils_only_its_own_job)
{
	struct memory_watch first = {0};
	struct memory_watch second = {0};
	memory_watch_use(&first);
	parallel_for(8, 2, run_out_of_memory, NULL);
	assert_true(memory_ran_out());
	memory_watch_use(&second);
	assert_false(memory_ran_out());
	memory_watch_use(NULL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(running_out_of_memory_spoils_only_its_own_job),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
