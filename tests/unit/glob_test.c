// Windows' wildcards, against the fnmatch() that Linux uses.
#include "base/text.h"
#include "tests/support/test.h"

bool windows_text_matches(const char *glob, const char *text);
#define text_matches windows_text_matches
#include "base/windows/glob.c" // NOLINT(bugprone-suspicious-include)
#undef text_matches

// The words of `count` parts, by number.
static void make_word(const char *const parts[], size_t count, size_t number, struct buffer *word)
{
	for (word->size = 0; number; number = (number - 1) / count)
		buffer_add(word, parts[(number - 1) % count]);
}

TEST(short_globs_match_the_same_short_texts)
{
	static const char *const tokens[] = {"a",    "/",     "*",    "?",	     "[ab]",
					     "[!a]", "[a-c]", "[]a]", "[[:digit:]]", "\\*"};
	static const char *const letters[] = {"a", "b", "/", "*", "]", "7"};
	enum { GLOBS_OF_FOUR = 11111, TEXTS_OF_THREE = 259 };
	AUTO_BUFFER glob = {0};
	AUTO_BUFFER text = {0};
	size_t matches = 0;
	for (size_t g = 0; g < GLOBS_OF_FOUR; g++) {
		make_word(tokens, COUNT_OF(tokens), g, &glob);
		for (size_t t = 0; t < TEXTS_OF_THREE; t++) {
			make_word(letters, COUNT_OF(letters), t, &text);
			bool wanted = text_matches(buffer_text(&glob), buffer_text(&text));
			matches += wanted;
			if (windows_text_matches(buffer_text(&glob), buffer_text(&text)) != wanted)
				fail_msg("%s on %s", buffer_text(&glob), buffer_text(&text));
		}
	}
	assert_true(matches > GLOBS_OF_FOUR);
}

TEST(a_character_is_not_a_byte_and_an_open_bracket_is_itself)
{
	assert_true(windows_text_matches("?.[核心]", "核.心"));
	assert_false(windows_text_matches("??", "核"));
	assert_true(windows_text_matches("a[b", "a[b"));
	assert_false(windows_text_matches("a[b", "ab"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(short_globs_match_the_same_short_texts),
		cmocka_unit_test(a_character_is_not_a_byte_and_an_open_bracket_is_itself),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
