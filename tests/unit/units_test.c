#include "view/out/units.h"

#include "tests/support/test.h"

TEST(counts_have_commas)
{
	assert_string_equal(as_count(0).text, "0");
	assert_string_equal(as_count(999).text, "999");
	assert_string_equal(as_count(23983).text, "23,983");
	assert_string_equal(as_count(UINT64_MAX).text, "18,446,744,073,709,551,615");
	assert_string_equal(as_many(1, "entry").text, "1 entry");
	assert_string_equal(as_many(0, "entry").text, "0 entries");
	assert_string_equal(as_many(1000, "container").text, "1,000 containers");
}

TEST(sizes_have_three_digits)
{
	assert_string_equal(as_size(999).text, "999 B");
	assert_string_equal(as_size(1000).text, "0.98 KiB");
	assert_string_equal(as_size(10 * KIB - 1).text, "10.0 KiB");
	assert_string_equal(as_size(MIB - 1).text, "1.00 MiB");
	assert_string_equal(as_size(472677288).text, "451 MiB");
	assert_string_equal(as_size(UINT64_MAX).text, "16.0 EiB");
}

TEST(a_part_never_rounds_to_all_or_nothing)
{
	assert_string_equal(as_share(0, 456).text, "0%");
	assert_string_equal(as_share(1, 456).text, "<1%");
	assert_string_equal(as_share(60, 456).text, "13%");
	assert_string_equal(as_share(455, 456).text, ">99%");
	assert_string_equal(as_share(456, 456).text, "100%");
	assert_string_equal(as_bar(0, 456, 4, true).text, "");
	assert_string_equal(as_bar(1, 456, 4, true).text, "▏");
	assert_string_equal(as_bar(455, 456, 4, true).text, "███▉");
	assert_string_equal(as_bar(1, 456, 4, false).text, "#");
	assert_string_equal(as_bar(455, 456, 4, false).text, "###");
	assert_string_equal(as_bar(456, 456, 4, false).text, "####");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(counts_have_commas),
		cmocka_unit_test(sizes_have_three_digits),
		cmocka_unit_test(a_part_never_rounds_to_all_or_nothing),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
