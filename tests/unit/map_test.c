#include "base/map.h"

#include "tests/support/test.h"

static int next_number(int *calls)
{
	return ++*calls;
}

TEST(a_value_is_made_once_and_kept_in_order_of_arrival)
{
	AUTO_MAP MAP(int) map = {0};
	const char *words[] = {"b", "a", "b", "", "a"};
	int calls = 0;
	assert_null(map_find(&map, LITERAL("a")));
	array_each (word, words) {
		const int *value = map_at(&map, bytes_of(*word), next_number(&calls));
		assert_non_null(value);
	}
	assert_int_equal(calls, 3);
	assert_int_equal(map.count, 3);
	assert_ptr_equal(map_find(&map, LITERAL("a")), map.items + 1);
	assert_string_equal(map_key(&map, map.items + 1)->text, "a");
	assert_null(map_find(&map, LITERAL("ab")));
}

TEST(values_survive_growth)
{
	AUTO_MAP MAP(size_t) map = {0};
	static char things[1000];
	for (size_t i = 0; i < sizeof(things); i++)
		map_at(&map, ADDRESS(things + i), i);
	for (size_t i = 0; i < sizeof(things); i++) {
		const size_t *value = map_find(&map, ADDRESS(things + i));
		assert_true(value && *value == i);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_value_is_made_once_and_kept_in_order_of_arrival),
		cmocka_unit_test(values_survive_growth),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
