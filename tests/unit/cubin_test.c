// The cubin readers, on real compiler output.
#include "fatbin/cubin.h"

#include "fatbin/cubin_front.h"
#include "tests/support/test.h"

static const struct {
	const char *fixture, *target, *toolkit;
	size_t kernels;
} cubins[] = {
	{"scale.sm_35.cubin", "sm_35", "11.8", 1},
	{"scale.sm_75.abi7.cubin", "sm_75", "11.8", 1},
	{"empty.sm_75.cubin", "sm_75", "11.8", 0},
	{"scale.sm_90a.abi7.cubin", "sm_90a", "12.9", 1},
	{"scale.sm_75.cubin", "sm_75", "13.0", 1},
	{"scale.sm_90a.cubin", "sm_90a", "13.0", 1},
	{"scale.sm_100f.cubin", "sm_100f", "13.0", 1},
};

TEST(a_cubin_names_its_target_and_toolkit)
{
	array_each (row, cubins) {
		AUTO_BUFFER file = {0};
		AUTO_ELF_IMAGE cubin = {0};
		struct error error;
		fixture_read(row->fixture, &file);
		assert_true(cubin_open(buffer_view(&file), &cubin, &error));
		assert_string_equal(target_name(cubin_target(&cubin)).text, row->target);
		assert_string_equal(version_name(cubin_toolkit(&cubin)).text, row->toolkit);
		assert_int_equal(cubin_extent(&cubin), file.size);
	}
}

// From SM 100 on, other sections repeat the symbols.
TEST(each_kernel_is_counted_once)
{
	array_each (row, cubins) {
		AUTO_BUFFER file = {0};
		AUTO_ELF_IMAGE cubin = {0};
		AUTO(cubin_resources_release) struct cubin_resources resources = {0};
		struct error error;
		fixture_read(row->fixture, &file);
		assert_true(cubin_open(buffer_view(&file), &cubin, &error));
		assert_true(cubin_read_resources(&cubin, &resources, &error));
		assert_int_equal(resources.functions.count, row->kernels);
		vector_each (function, &resources.functions) {
			assert_bytes_are(function->name, "scale");
			assert_true(function->is_kernel);
		}
	}
}

TEST(the_front_of_a_cubin_gives_the_right_kernels_or_no_answer)
{
	size_t answers = 0;
	array_each (row, cubins) {
		AUTO_BUFFER file = {0};
		AUTO_FREE bytes_list names = {0};
		fixture_read(row->fixture, &file);
		for (size_t size = 0; size <= file.size; size += 8) {
			struct bytes front = bytes_slice(buffer_view(&file), 0, size);
			if (cubin_front_kernels(front, &names) != FRONT_READ)
				continue;
			answers++;
			assert_int_equal(names.count, row->kernels);
			vector_each (name, &names)
				assert_bytes_are(*name, "scale");
		}
	}
	assert_true(answers > 0);
}

enum { KERNEL_NAME = 16, HELPER_NAME = 18 };

// The front of a device-linked cubin: a prototype leads the symbol names, and section 3 is a
// second copy of `copied`, which is an offset in those names.
static void make_linked_front(uint8_t copied, struct buffer *front)
{
	const uint8_t header[64] = {0x7f, 'E', 'L', 'F', 2, 1, [18] = 190, [0x3c] = 4};
	const uint8_t symbols[][24] = {
		{0},
		{KERNEL_NAME, [4] = SYMBOL_TYPE_FUNCTION, SYMBOL_IS_KERNEL, 1},
		{HELPER_NAME, [4] = SYMBOL_TYPE_FUNCTION, 0, 2},
		{copied, [4] = SYMBOL_TYPE_FUNCTION, copied == KERNEL_NAME ? SYMBOL_IS_KERNEL : 0,
		 3},
		{0xff, 0xff, 0xff, 0xff}};
	buffer_append(front, BYTES_IN(header));
	buffer_append(front, LITERAL("\0.shstrtab\0.text.k\0.text.h\0"));
	buffer_append(front, LITERAL("\0#vii\0.shstrtab\0k\0h\0"));
	while (front->size % 8)
		buffer_append(front, LITERAL("\0"));
	buffer_append(front, BYTES_IN(symbols));
}

TEST(the_front_of_a_device_linked_cubin_is_read_unless_kernels_share_a_name)
{
	AUTO_BUFFER helpers = {0};
	AUTO_BUFFER kernels = {0};
	AUTO_FREE bytes_list names = {0};
	make_linked_front(HELPER_NAME, &helpers);
	assert_int_equal(cubin_front_kernels(buffer_view(&helpers), &names), FRONT_READ);
	assert_int_equal(names.count, 1);
	vector_each (name, &names)
		assert_bytes_are(*name, "k");
	make_linked_front(KERNEL_NAME, &kernels);
	assert_int_equal(cubin_front_kernels(buffer_view(&kernels), &names), FRONT_UNCLEAR);
}

// CUDA 9.2 sets the bit that later means "a" on some sm_50, sm_60 and sm_61 cubins.
TEST(the_a_bit_means_nothing_before_sm_90)
{
	AUTO_BUFFER file = {0};
	AUTO_ELF_IMAGE cubin = {0};
	struct error error;
	fixture_read("scale.sm_35.cubin", &file);
	assert_true(cubin_open(buffer_view(&file), &cubin, &error));
	cubin.flags = 0x320d32;
	assert_string_equal(target_name(cubin_target(&cubin)).text, "sm_50");
}

TEST(a_host_library_is_no_cubin)
{
	AUTO_BUFFER file = {0};
	AUTO_ELF_IMAGE cubin = {0};
	struct error error;
	fixture_read("cpu-only.so", &file);
	assert_false(cubin_has_magic(buffer_view(&file)));
	assert_false(cubin_open(buffer_view(&file), &cubin, &error));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_cubin_names_its_target_and_toolkit),
		cmocka_unit_test(each_kernel_is_counted_once),
		cmocka_unit_test(the_front_of_a_cubin_gives_the_right_kernels_or_no_answer),
		cmocka_unit_test(
			the_front_of_a_device_linked_cubin_is_read_unless_kernels_share_a_name),
		cmocka_unit_test(the_a_bit_means_nothing_before_sm_90),
		cmocka_unit_test(a_host_library_is_no_cubin),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
