#include "fatbin/ptx.h"

#include "tests/support/test.h"

#define HEADER ".version 8.0\n.target sm_80\n.address_size 64\n"

static void check_kernels(const char *text, const char *wanted)
{
	AUTO_PTX_MODULE module = {0};
	AUTO_BUFFER names = {0};
	struct error error;
	assert_true(ptx_read(bytes_of(text), &module, &error));
	vector_each (kernel, &module.kernels) {
		buffer_separate(&names, " ");
		buffer_append(&names, kernel->name);
	}
	assert_string_equal(buffer_text(&names), wanted);
}

static void check_refused(const char *text, const char *cause)
{
	AUTO_PTX_MODULE module = {0};
	struct error error;
	assert_false(ptx_read(bytes_of(text), &module, &error));
	assert_text_contains(error.message, cause);
}

TEST(ptx_is_recognised_after_comments_only)
{
	assert_int_equal(ptx_recognise(LITERAL("\n//\n/* c */ .version 9.0\n")), PTX_YES);
	assert_int_equal(ptx_recognise(LITERAL("\xef\xbb\xbf.version 6.2\r\n")), PTX_YES);
	assert_int_equal(ptx_recognise(LITERAL("// a long banner")), PTX_UNDECIDED);
	assert_int_equal(ptx_recognise(LITERAL("import os\n.version 9.0\n")), PTX_NO);
	assert_int_equal(ptx_recognise(LITERAL(".version \"1.0\"\n")), PTX_NO);
}

TEST(a_header_that_is_cut_short_is_not_called_lacking)
{
	assert_true(ptx_lacks_header(LITERAL("// licence\n#pragma once\n#include <a>\n")));
	assert_true(ptx_lacks_header(LITERAL(".version 9.0 .other text follows")));
	assert_false(ptx_lacks_header(LITERAL(".version 9.0 // c\n.target sm_90")));
	assert_false(ptx_lacks_header(LITERAL(".version 9.0 .targ")));
	assert_false(ptx_lacks_header(LITERAL(".version 9.0\n#lin")));
	assert_false(ptx_lacks_header(LITERAL("/* a licence that goes on")));
}

TEST(the_header_gives_version_and_target)
{
	AUTO_PTX_MODULE module = {0};
	struct error error;
	assert_true(ptx_read(LITERAL(".version 8.10 .target sm_90a, debug"), &module, &error));
	assert_int_equal(module.major, 8);
	assert_int_equal(module.minor, 10);
	assert_string_equal(target_name(module.target).text, "compute_90a");
}

TEST(kernels_have_any_linkage_and_layout)
{
	check_kernels(HEADER, "");
	check_kernels(HEADER ".visible .entry a(.param .u64 p) {ret;} .weak .entry b() {{}}"
			     ".entry\n$c\n.maxntid 32, 1, 1\n{ret;}",
		      "a b $c");
}

TEST(comments_strings_and_device_functions_are_not_kernels)
{
	check_kernels(HEADER "// .entry a() {}\n/* .entry b() {} */ .file 1 \"x//.entry c() {\"\n"
			     ".func (.param .b32 r) d() {ret;} .extern .entry e();"
			     ".global .u32 t[2] = {1, 2}; .entry real() { // }\n ret; }",
		      "real");
}

TEST(functions_of_other_modules_are_named)
{
	AUTO_PTX_MODULE module = {0};
	struct error error;
	assert_true(
		ptx_read(LITERAL(HEADER ".extern .func (.param .b32 r) vprintf(.param .b64 f);"),
			 &module, &error));
	assert_int_equal(module.extern_functions.count, 1);
	vector_each (name, &module.extern_functions)
		assert_bytes_are(*name, "vprintf");
}

TEST(faults_are_named)
{
	check_refused(".target sm_80", "does not start with .version");
	check_refused(".version 8.0 .entry a() {}", "no .target");
	check_refused(HEADER ".entry a() { {ret;}", "ends inside a function");
	check_refused(HEADER ".global .u32 t[2] = {1,", "ends inside a block");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ptx_is_recognised_after_comments_only),
		cmocka_unit_test(a_header_that_is_cut_short_is_not_called_lacking),
		cmocka_unit_test(the_header_gives_version_and_target),
		cmocka_unit_test(kernels_have_any_linkage_and_layout),
		cmocka_unit_test(comments_strings_and_device_functions_are_not_kernels),
		cmocka_unit_test(functions_of_other_modules_are_named),
		cmocka_unit_test(faults_are_named),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
