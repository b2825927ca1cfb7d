#include "base/digest.h"

#include <stdio.h>

#include "base/reader.h"

bool digest_source(const struct source *source, struct digest *digest, struct error *error)
{
	AUTO_READER input = reader_of_source(source);
	struct digesting digesting;
	digest_start(&digesting);
	for (struct bytes next; (next = reader_next(&input, READER_CHUNK)).size;)
		digest_add(&digesting, next);
	*digest = digest_finish(&digesting);
	if (reader_failed(&input))
		*error = input.error;
	return !reader_failed(&input);
}

void base64_append(struct bytes bytes, struct buffer *into)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	for (size_t bit = 0; bit < 8 * bytes.size || bit % 24; bit += 6) {
		unsigned pair =
			(unsigned)bytes_u8(bytes, bit / 8) << 8 | bytes_u8(bytes, bit / 8 + 1);
		buffer_add_char(into,
				bit < 8 * bytes.size ? digits[pair >> (10 - bit % 8) & 63] : '=');
	}
}

struct digest_text digest_for_record(const struct digest *digest)
{
	struct digest_text result = {"sha256="};
	AUTO_BUFFER digits = {0};
	base64_append(BYTES_IN(digest->bytes), &digits);
	char *end = result.text + strlen(result.text);
	for (const char *digit = buffer_text(&digits); *digit && *digit != '='; digit++)
		*end++ = (char)(*digit == '+' ? '-' : *digit == '/' ? '_' : *digit);
	return result;
}

struct digest_text digest_in_hex(const struct digest *digest)
{
	struct digest_text result;
	for (size_t i = 0; i < DIGEST_BYTES; i++)
		snprintf(result.text + 2 * i, 3, "%02x", digest->bytes[i]);
	return result;
}

bool digest_from_hex(struct bytes text, struct digest *digest)
{
	for (size_t i = 0; i < DIGEST_BYTES; i++) {
		char pair[] = {(char)bytes_u8(text, 2 * i), (char)bytes_u8(text, 2 * i + 1), '\0'};
		if (text.size != 2 * sizeof(digest->bytes) ||
		    strspn(pair, "0123456789abcdefABCDEF") != 2)
			return false;
		digest->bytes[i] = (uint8_t)strtol(pair, NULL, 16);
	}
	return true;
}
