#include "analysis/verdict/images.h"
#include "paste/driver_text.h"
#include "tests/support/test.h"

TEST(targets_fit_by_the_rules)
{
	static const struct {
		const char *target;
		uint32_t sm;
		enum fit fit;
	} cases[] = {
		{"sm_35", 37, FIT_YES},		{"sm_37", 35, FIT_NO},
		{"sm_80", 89, FIT_YES},		{"sm_89", 86, FIT_NO},
		{"sm_86", 90, FIT_NO},		{"sm_100", 103, FIT_YES},
		{"sm_100", 120, FIT_NO},	{"sm_120", 121, FIT_YES},
		{"sm_90a", 90, FIT_YES},	{"sm_100a", 103, FIT_NO},
		{"sm_120a", 121, FIT_NO},	{"sm_100f", 107, FIT_YES},
		{"sm_103f", 100, FIT_NO},	{"sm_120f", 121, FIT_YES},
		{"sm_100f", 120, FIT_NO},	{"sm_100f", 108, FIT_DOUBTFUL},
		{"sm_87", 87, FIT_YES},		{"sm_87", 89, FIT_NO},
		{"sm_80", 87, FIT_DOUBTFUL},	{"sm_50", 53, FIT_DOUBTFUL},
		{"sm_72", 75, FIT_NO},		{"sm_32", 35, FIT_NO},
		{"sm_100", 101, FIT_NO},	{"sm_100f", 101, FIT_NO},
		{"sm_101", 103, FIT_NO},	{"sm_101", 110, FIT_DOUBTFUL},
		{"sm_110", 101, FIT_DOUBTFUL},	{"compute_50", 121, FIT_YES},
		{"compute_80", 87, FIT_YES},	{"compute_120", 110, FIT_NO},
		{"compute_90a", 90, FIT_YES},	{"compute_90a", 100, FIT_NO},
		{"compute_100f", 103, FIT_YES}, {"compute_100f", 110, FIT_NO},
		{"compute_101f", 110, FIT_YES}, {"compute_101a", 110, FIT_YES},
		{"compute_101f", 103, FIT_NO},	{"compute_101a", 120, FIT_NO},
		{"lto_75", 75, FIT_NO},
	};
	array_each (row, cases) {
		struct target target;
		assert_true(target_parse(bytes_of(row->target), &target));
		if (target_fit(target, row->sm) != row->fit)
			fail_msg("%s on %u", row->target, row->sm);
	}
}

TEST(drivers_are_read_as_cuda_versions)
{
	static const struct {
		const char *text;
		unsigned cuda;
	} cases[] = {{"535", 1202},
		     {"535.183.01", 1202},
		     {"r470", 1104},
		     {"cuda12.2", 1202},
		     {"CUDA 13", 1300},
		     {"12.4", 1204},
		     {"536.25", 1202},
		     {"391.35", 901},
		     {"CUDA Version: 12.8", 1208},
		     {"latest", 0},
		     {"53", 0},
		     {"", 0}};
	array_each (row, cases) {
		struct driver driver = {0};
		struct error error;
		assert_int_equal(driver_parse(row->text, &driver, &error), row->cuda != 0);
		assert_int_equal(driver.cuda, row->cuda);
	}
}

TEST(thor_takes_its_number_from_the_driver)
{
	assert_int_equal(platform_settled((struct platform){.sm = 101, .driver.cuda = 1300}).sm,
			 110);
	assert_int_equal(platform_settled((struct platform){.sm = 110, .driver.cuda = 1208}).sm,
			 101);
	assert_int_equal(platform_settled((struct platform){.sm = 101}).sm, 101);
}

TEST(an_isa_needs_the_first_driver_that_knows_it)
{
	assert_int_equal(branch_of_cuda(cuda_for_isa(VERSION(7, 8))), 520);
	assert_int_equal(branch_of_cuda(cuda_for_isa(VERSION(8, 5))), 555);
	assert_int_equal(cuda_for_isa(VERSION(9, 5)), VERSION(13, 5));
	assert_int_equal(branch_of_cuda(VERSION(20, 0)), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(targets_fit_by_the_rules),
		cmocka_unit_test(drivers_are_read_as_cuda_versions),
		cmocka_unit_test(thor_takes_its_number_from_the_driver),
		cmocka_unit_test(an_isa_needs_the_first_driver_that_knows_it),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
