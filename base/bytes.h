// Borrowed bytes, and bounded reads of them. No parser indexes its input by hand.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct bytes {
	const uint8_t *data;
	size_t size;
};

#define NOT_FOUND SIZE_MAX

// The bytes of a string literal, which may hold NULs, without its last one.
#define LITERAL(text) ((struct bytes){(const uint8_t *)(text), sizeof(text) - 1})

// The bytes of a variable, as a key. It must have no padding.
#define BYTES_IN(variable) ((struct bytes){(const uint8_t *)&(variable), sizeof(variable)})

static inline struct bytes bytes_of(const char *text)
{
	return (struct bytes){(const uint8_t *)text, strlen(text)};
}

// Whether [offset, offset + length) lies within `size`, without overflow.
static inline bool range_fits(uint64_t offset, uint64_t length, uint64_t size)
{
	return offset <= size && length <= size - offset;
}

static inline uint64_t saturating_add(uint64_t a, uint64_t b)
{
	return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

// As much of the range as exists.
static inline struct bytes bytes_slice(struct bytes bytes, uint64_t offset, uint64_t length)
{
	if (offset >= bytes.size)
		return (struct bytes){(const uint8_t *)"", 0};
	size_t left = bytes.size - (size_t)offset;
	return (struct bytes){bytes.data + offset, length < left ? (size_t)length : left};
}

static inline struct bytes bytes_from(struct bytes bytes, uint64_t offset)
{
	return bytes_slice(bytes, offset, UINT64_MAX);
}

// A little-endian field, or 0 when it does not lie wholly within the bytes.
static inline uint64_t bytes_field(struct bytes bytes, uint64_t offset, size_t width)
{
	uint64_t value = 0;
	if (!range_fits(offset, width, bytes.size))
		return 0;
	memcpy(&value, bytes.data + offset, width);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
	value = __builtin_bswap64(value);
#endif
	return value;
}

static inline uint64_t bytes_field_big_endian(struct bytes bytes, uint64_t offset, size_t width)
{
	return __builtin_bswap64(bytes_field(bytes, offset, width)) >> (64 - 8 * width);
}

static inline uint8_t bytes_u8(struct bytes bytes, uint64_t offset)
{
	return (uint8_t)bytes_field(bytes, offset, 1);
}

static inline uint16_t bytes_u16(struct bytes bytes, uint64_t offset)
{
	return (uint16_t)bytes_field(bytes, offset, 2);
}

static inline uint32_t bytes_u32(struct bytes bytes, uint64_t offset)
{
	return (uint32_t)bytes_field(bytes, offset, 4);
}

static inline uint64_t bytes_u64(struct bytes bytes, uint64_t offset)
{
	return bytes_field(bytes, offset, 8);
}

static inline bool bytes_starts_with(struct bytes bytes, struct bytes prefix)
{
	return bytes.size >= prefix.size &&
	       (!prefix.size || memcmp(bytes.data, prefix.data, prefix.size) == 0);
}

static inline bool bytes_equal(struct bytes a, struct bytes b)
{
	return a.size == b.size && bytes_starts_with(a, b);
}

// The bytes before the first `stop`, or all of them.
static inline struct bytes bytes_until(struct bytes bytes, char stop)
{
	const uint8_t *end = bytes.size ? memchr(bytes.data, stop, bytes.size) : NULL;
	return bytes_slice(bytes, 0, end ? (size_t)(end - bytes.data) : bytes.size);
}

// The string at `offset` of a string table.
static inline struct bytes bytes_string_at(struct bytes table, uint64_t offset)
{
	return bytes_until(bytes_from(table, offset), '\0');
}

// Takes the bytes before the next `separator` off the front of *rest, and the separator too.
static inline struct bytes bytes_split(struct bytes *rest, char separator)
{
	struct bytes field = bytes_until(*rest, separator);
	*rest = bytes_from(*rest, field.size + 1);
	return field;
}

// The offset of the first `needle`, or NOT_FOUND. Fastest when its end bytes are rare.
size_t bytes_find(struct bytes haystack, struct bytes needle);
// The offset of the first byte that is one of the four in `set`, or NOT_FOUND.
size_t bytes_find_any(struct bytes haystack, const char set[static 4]);
size_t bytes_leading_zeros(struct bytes bytes);
size_t bytes_trailing_zeros(struct bytes bytes);

// Takes a run of decimal digits off the front of *rest. False if there is none, or on overflow.
bool bytes_take_number(struct bytes *rest, uint64_t *number);
// Takes `prefix` off the front of *rest, if it is there.
static inline bool bytes_take(struct bytes *rest, const char *prefix)
{
	if (!bytes_starts_with(*rest, bytes_of(prefix)))
		return false;
	*rest = bytes_from(*rest, strlen(prefix));
	return true;
}

// XXH3. Snapshots store these values, so the function must never change.
uint64_t bytes_hash(struct bytes bytes);

void store_little_endian(uint8_t *field, size_t width, uint64_t value);
