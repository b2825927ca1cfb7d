#include "base/needles.h"
#include "tests/support/test.h"

// Every offset, so that both the wide search and the one for the last few bytes are met.
TEST(each_needle_is_found_at_each_offset)
{
	const struct bytes all[] = {LITERAL(".version"), LITERAL("\x1f\x8b\x08"),
				    LITERAL("\177ELF")};
	struct needles needles = {0};
	uint8_t haystack[300];
	array_each (needle, all)
		needles_add(&needles, *needle);
	for (size_t number = 0; number < COUNT_OF(all); number++)
		for (size_t at = 0; at + all[number].size <= sizeof(haystack); at++) {
			size_t which = SIZE_MAX;
			// Near misses: the low four bits of "nver" are those of ".ver".
			for (size_t i = 0; i < sizeof(haystack); i++)
				haystack[i] = (uint8_t) "nversion"[i % 8];
			memcpy(haystack + at, all[number].data, all[number].size);
			assert_int_equal(needles_find(&needles, BYTES_IN(haystack), &which), at);
			assert_int_equal(which, number);
			struct bytes cut = {haystack, at + all[number].size - 1};
			assert_int_equal(needles_find(&needles, cut, &which), NOT_FOUND);
		}
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(each_needle_is_found_at_each_offset)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
