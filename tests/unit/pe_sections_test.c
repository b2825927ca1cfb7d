// The sections that Windows' build lists by itself, against LLVM's.
#include "pe/sections.h"
#include "tests/support/test.h"

static const char *const fixtures[] = {"scale.dll", "scale32.dll", "scale.exe", "scale.obj",
				       "cpu-only.dll"};

// False if the headers, or LLVM, refuse the file.
static bool compare_readers(struct bytes file)
{
	struct source source = source_of_bytes(file);
	AUTO(coff_headers_release) struct coff_headers headers = {0};
	AUTO(layout_release) struct layout by_llvm = {0};
	AUTO(layout_release) struct layout alone = {0};
	struct error error;
	if (!coff_headers_read(&source, &headers, &error))
		return false;
	assert_true(coff_list_sections_alone(&headers, &alone, &error));
	if (!coff_list_sections(&headers, &by_llvm, &error))
		return false;
	assert_int_equal(alone.sections.count, by_llvm.sections.count);
	for (size_t i = 0; i < alone.sections.count; i++) {
		const struct section *got = &alone.sections.items[i];
		const struct section *wanted = &by_llvm.sections.items[i];
		assert_string_equal(got->name, wanted->name);
		assert_int_equal(got->offset, wanted->offset);
		assert_int_equal(got->size, wanted->size);
		assert_int_equal(got->is_data, wanted->is_data);
	}
	return true;
}

TEST(both_agree_whichever_byte_of_the_headers_is_changed)
{
	static const uint8_t values[] = {0, '/', 0xff};
	array_each (name, fixtures) {
		AUTO_BUFFER file = {0};
		size_t compared = 0;
		size_t front = KIB;
		fixture_read(*name, &file);
		assert_true(file.size >= front);
		assert_true(compare_readers(buffer_view(&file)));
		for (size_t at = 0; at < front; at++) {
			uint8_t usual = file.data[at];
			array_each (value, values) {
				file.data[at] = *value;
				compared += compare_readers(buffer_view(&file));
			}
			file.data[at] = usual;
		}
		assert_true(compared > front * COUNT_OF(values) * 9 / 10);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(both_agree_whichever_byte_of_the_headers_is_changed)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
