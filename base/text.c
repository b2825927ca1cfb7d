#include "base/text.h"

#include "base/memory.h"

bool text_ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text);
	return length >= strlen(suffix) && text_equal(text + length - strlen(suffix), suffix);
}

bool text_take_any_case(struct bytes *rest, const char *prefix)
{
	for (size_t i = 0; prefix[i]; i++)
		if (to_lower(bytes_u8(*rest, i)) != prefix[i])
			return false;
	*rest = bytes_from(*rest, strlen(prefix));
	return true;
}

struct bytes text_trim(struct bytes text)
{
	while (text.size && is_space(text.data[0]))
		text = bytes_from(text, 1);
	while (text.size && is_space(text.data[text.size - 1]))
		text.size--;
	return text;
}

const char *path_base_name(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? slash + 1 : path;
}

bool path_ends_with(struct bytes path, const char *tail)
{
	size_t from = path.size - MIN(path.size, strlen(tail));
	return bytes_equal(bytes_from(path, from), bytes_of(tail)) &&
	       (!from || path.data[from - 1] == '/');
}

struct bytes path_folder(const char *path)
{
	const char *slash = strrchr(path, '/');
	return bytes_slice(bytes_of(path), 0, slash ? (size_t)(slash - path) : 0);
}

bool text_matches_tail(const char *glob, const char *path)
{
	for (const char *at = path; *at; at++)
		if ((at == path || at[-1] == '/') && text_matches(glob, at))
			return true;
	return false;
}

size_t edit_distance(const char *a, const char *b)
{
	enum { LONGEST = 64 };
	size_t a_length = strnlen(a, LONGEST);
	size_t b_length = strnlen(b, LONGEST);
	uint8_t cost[LONGEST + 1][LONGEST + 1];

	for (size_t i = 0; i <= a_length; i++)
		for (size_t j = 0; j <= b_length; j++) {
			if (!i || !j) {
				cost[i][j] = (uint8_t)(i + j);
				continue;
			}
			int best = cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]);
			best = MIN(best, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				best = MIN(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = (uint8_t)best;
		}
	return cost[a_length][b_length];
}

size_t utf8_decode(struct bytes text, uint32_t *code_point)
{
	static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
	uint8_t lead = bytes_u8(text, 0);
	size_t length = lead < 0x80 ? 1 : lead < 0xc0 ? 0 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
	if (!length || length > text.size || lead > 0xf4)
		return 0;

	uint32_t value = length == 1 ? lead : lead & (0x7fU >> length);
	for (size_t i = 1; i < length; i++) {
		if ((text.data[i] & 0xc0) != 0x80)
			return 0;
		value = value << 6 | (text.data[i] & 0x3fU);
	}
	if (value < smallest[length] || value > 0x10ffff || (value >= 0xd800 && value < 0xe000))
		return 0;
	*code_point = value;
	return length;
}
