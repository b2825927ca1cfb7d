// Windows has no fnmatch(). tests/unit/glob_test.c holds this equal to glibc's.
#include <ctype.h>

#include "base/memory.h"
#include "base/text.h"

static uint32_t take_character(struct bytes *text)
{
	uint32_t c = bytes_u8(*text, 0);
	size_t length = utf8_decode(*text, &c);
	*text = bytes_from(*text, MAX(length, 1));
	return c;
}

static uint32_t take_literal(struct bytes *glob)
{
	bytes_take(glob, "\\");
	return take_character(glob);
}

static bool take_class(struct bytes *glob, uint32_t c, bool *is_in)
{
	static const struct {
		const char *name;
		int (*holds)(int);
	} classes[] = {{"[:alnum:]", isalnum}, {"[:alpha:]", isalpha},	{"[:digit:]", isdigit},
		       {"[:lower:]", islower}, {"[:punct:]", ispunct},	{"[:space:]", isspace},
		       {"[:upper:]", isupper}, {"[:xdigit:]", isxdigit}};
	array_each (class, classes)
		if (bytes_take(glob, class->name)) {
			*is_in |= c < 0x80 && class->holds((int)c);
			return true;
		}
	return false;
}

// `glob` starts after the "[". One that is never closed stands for itself.
static bool take_set(struct bytes *glob, uint32_t c)
{
	struct bytes rest = *glob;
	bool is_negated = bytes_take(&rest, "!") || bytes_take(&rest, "^");
	bool is_in = false;
	do {
		if (!rest.size)
			return c == '[';
		if (take_class(&rest, c, &is_in))
			continue;
		uint32_t low = take_literal(&rest);
		bool is_range = rest.size > 1 && rest.data[1] != ']' && bytes_take(&rest, "-");
		uint32_t high = is_range ? take_literal(&rest) : low;
		is_in |= c >= low && c <= high;
	} while (!bytes_take(&rest, "]"));
	*glob = rest;
	return is_in != is_negated;
}

static bool take_one(struct bytes *glob, uint32_t c)
{
	if (bytes_take(glob, "["))
		return take_set(glob, c);
	return bytes_take(glob, "?") || (glob->size && take_literal(glob) == c);
}

// After a mismatch, the last star takes one more character. The earlier ones need never move.
bool text_matches(const char *glob, const char *text)
{
	struct bytes pattern = bytes_of(glob);
	struct bytes rest = bytes_of(text);
	struct bytes after_star = {0};
	struct bytes unstarred = {0};
	while (pattern.size || rest.size) {
		if (bytes_take(&pattern, "*")) {
			after_star = pattern;
			unstarred = rest;
			continue;
		}
		uint32_t c = take_character(&rest);
		if (c && take_one(&pattern, c))
			continue;
		if (!take_character(&unstarred))
			return false;
		pattern = after_star;
		rest = unstarred;
	}
	return true;
}
