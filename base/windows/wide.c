// Between UTF-8 and Windows' UTF-16.
#include "base/windows/win32.h"

#define REPLACEMENT 0xfffd

// Windows' own conversion would lose a lone surrogate, and with it the file that has that name.
static size_t decode(struct bytes text, uint32_t *c)
{
	size_t length = utf8_decode(text, c);
	if (length)
		return length;
	bool is_surrogate = text.data[0] == 0xed && (bytes_u8(text, 1) & 0xe0) == 0xa0 &&
			    (bytes_u8(text, 2) & 0xc0) == 0x80;
	*c = is_surrogate ? 0xd000 | (text.data[1] & 0x3fU) << 6 | (text.data[2] & 0x3fU)
			  : REPLACEMENT;
	return is_surrogate ? 3 : 1;
}

static void *allocate(size_t count, size_t size)
{
	void *memory = memory_array(count, size);
	if (!memory)
		SetLastError(ERROR_NOT_ENOUGH_MEMORY);
	return memory;
}

wchar_t *wide_from(struct bytes text)
{
	wchar_t *wide = allocate(text.size + 1, sizeof(*wide));
	for (wchar_t *into = wide; wide && text.size;) {
		uint32_t c = 0;
		text = bytes_from(text, decode(text, &c));
		if (c > 0xffff)
			*into++ = (wchar_t)(HIGH_SURROGATE_START + ((c - 0x10000) >> 10));
		*into++ = (wchar_t)(c > 0xffff ? LOW_SURROGATE_START + (c & 0x3ff) : c);
	}
	return wide;
}

char *narrow_from(const wchar_t *text)
{
	static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
	char *narrow = allocate(3 * wcslen(text) + 1, 1);
	for (char *into = narrow; narrow && *text; text++) {
		uint32_t c = *text;
		if (IS_SURROGATE_PAIR(text[0], text[1]))
			c = 0x10000 + ((c & 0x3ff) << 10 | (*++text & 0x3ffU));
		int following = (c >= 0x80) + (c >= 0x800) + (c >= 0x10000);
		*into++ = (char)(leads[following] | c >> 6 * following);
		while (following--)
			*into++ = (char)(0x80 | (c >> 6 * following & 0x3f));
	}
	return narrow;
}
