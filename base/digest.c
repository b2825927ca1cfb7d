#include "base/digest.h"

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

struct digest_text digest_for_record(const struct digest *digest)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
	struct digest_text result = {"sha256="};
	char *end = result.text + strlen(result.text);
	struct bytes all = BYTES_IN(digest->bytes);
	for (size_t bit = 0; bit < 8 * all.size; bit += 6) {
		unsigned pair = (unsigned)bytes_u8(all, bit / 8) << 8 | bytes_u8(all, bit / 8 + 1);
		*end++ = digits[pair >> (10 - bit % 8) & 63];
	}
	return result;
}
