// A scan needs nothing of its input but that it can be opened again.
#include "model/wants.h"
#include "scan/learn/learn.h"
#include "tests/support/test.h"

// A test double of an input that is no file.
struct remote {
	struct buffer bytes;
	size_t *openings;
	size_t most_openings;
};

static bool open_remote(const struct store *store, struct open_store *opened, struct error *error)
{
	const struct remote *remote = store->address;
	if (++*remote->openings > remote->most_openings) {
		error_set(error, ERROR_IO, NO_OFFSET, "it has gone");
		return false;
	}
	opened->source = source_of_bytes(buffer_view(&remote->bytes));
	return true;
}

static void ask_for_names(void *context, struct wants *wants)
{
	const struct host_file *file = ((struct scan *)context)->model.files.items;
	want_kernels(wants, file, file->entries.items, WANT_NAMES);
}

// Returns how often it was opened.
static size_t scan_and_learn(size_t most_openings, struct scan *scan)
{
	size_t openings = 0;
	struct remote remote = {.openings = &openings, .most_openings = most_openings};
	struct scan_options options = {.reading = {.limits = DEFAULT_LIMITS, .threads = 1},
				       .will_decode = true};
	fixture_read("libdemo.so", &remote.bytes);
	scan_one(&(struct store){.open = open_remote, .address = &remote}, NULL, "remote", &options,
		 scan);
	assert_int_equal(scan->model.files.count, 1);
	learn_and_ask(scan, 1, ask_for_names, scan);
	buffer_release(&remote.bytes);
	return openings;
}

TEST(payloads_come_from_the_store_and_are_not_copied)
{
	AUTO_SCAN scan = {0};
	assert_int_equal(scan_and_learn(SIZE_MAX, &scan), 2);
	assert_true(model_is_complete(&scan.model));
	assert_true(scan.model.kernel_names.all.count > 0);
	assert_int_equal(scan.spools.count, 0);
}

TEST(a_store_that_does_not_open_again_is_an_error)
{
	AUTO_SCAN scan = {0};
	scan_and_learn(1, &scan);
	assert_true(model_has_errors(&scan.model));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(payloads_come_from_the_store_and_are_not_copied),
		cmocka_unit_test(a_store_that_does_not_open_again_is_an_error),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
