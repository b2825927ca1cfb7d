#include "base/bytes.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef uint8_t lanes __attribute__((vector_size(16)));
enum { LANES = sizeof(lanes), BLOCK = 4 * LANES };

static inline lanes load_lanes(const uint8_t *data)
{
	lanes loaded;
	memcpy(&loaded, data, sizeof(loaded));
	return loaded;
}

static inline bool any_lane(lanes hits)
{
	uint64_t halves[2];
	memcpy(halves, &hits, sizeof(halves));
	return halves[0] | halves[1];
}

// Whether any of BLOCK positions has the needle's first and last byte.
static inline bool block_may_match(const uint8_t *block, size_t distance, lanes first, lanes last)
{
	lanes hits = {0};
#pragma GCC unroll 4
	for (size_t i = 0; i < BLOCK; i += LANES)
		hits |= (lanes)((load_lanes(block + i) == first) &
				(load_lanes(block + i + distance) == last));
	return any_lane(hits);
}

// glibc's memmem steps a few bytes at a time, and this runs over every data section.
size_t bytes_find(struct bytes haystack, struct bytes needle)
{
	if (!needle.size)
		return 0;
	if (needle.size > haystack.size)
		return NOT_FOUND;
	size_t distance = needle.size - 1;
	size_t positions = haystack.size - distance;
	lanes first = needle.data[0] + (lanes){0};
	lanes last = needle.data[distance] + (lanes){0};

	for (size_t at = 0; at < positions; at += BLOCK) {
		size_t end = positions - at < BLOCK ? positions : at + BLOCK;
		if (end - at == BLOCK &&
		    !block_may_match(haystack.data + at, distance, first, last))
			continue;
		for (size_t i = at; i < end; i++)
			if (haystack.data[i] == needle.data[0] &&
			    memcmp(haystack.data + i, needle.data, needle.size) == 0)
				return i;
	}
	return NOT_FOUND;
}

size_t bytes_find_any(struct bytes haystack, const char set[static 4])
{
	size_t at = 0;
	for (; haystack.size - at >= LANES; at += LANES) {
		lanes next = load_lanes(haystack.data + at);
		if (any_lane((lanes)((next == (uint8_t)set[0]) | (next == (uint8_t)set[1]) |
				     (next == (uint8_t)set[2]) | (next == (uint8_t)set[3]))))
			break;
	}
	for (; at < haystack.size; at++) {
		char c = (char)haystack.data[at];
		if (c == set[0] || c == set[1] || c == set[2] || c == set[3])
			return at;
	}
	return NOT_FOUND;
}

size_t bytes_leading_zeros(struct bytes bytes)
{
	size_t count = 0;
	while (bytes.size - count >= 8 && !bytes_u64(bytes, count))
		count += 8;
	while (count < bytes.size && !bytes.data[count])
		count++;
	return count;
}

size_t bytes_trailing_zeros(struct bytes bytes)
{
	size_t end = bytes.size;
	while (end >= 8 && !bytes_u64(bytes, end - 8))
		end -= 8;
	while (end && !bytes.data[end - 1])
		end--;
	return bytes.size - end;
}

bool bytes_take_number(struct bytes *rest, uint64_t *number)
{
	uint64_t value = 0;
	size_t length = 0;
	for (; length < rest->size; length++) {
		unsigned digit = (unsigned)rest->data[length] - '0';
		if (digit > 9)
			break;
		if (value > (UINT64_MAX - digit) / 10)
			return false;
		value = value * 10 + digit;
	}
	if (!length)
		return false;
	*rest = bytes_from(*rest, length);
	*number = value;
	return true;
}

uint64_t bytes_hash(struct bytes bytes)
{
	return XXH3_64bits(bytes.data ? bytes.data : (const uint8_t *)"", bytes.size);
}

void store_little_endian(uint8_t *field, size_t width, uint64_t value)
{
	for (size_t i = 0; i < width; i++)
		field[i] = (uint8_t)(value >> (8 * i));
}
