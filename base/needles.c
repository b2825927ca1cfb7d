#include "base/needles.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "base/memory.h"

void needles_add(struct needles *needles, struct bytes needle)
{
	if (needles->count == MOST_NEEDLES)
		return;
	for (size_t at = 0; at < NEEDLE_KEY_BYTES; at++)
		for (unsigned low = 0; low < 16; low++)
			if (at >= needle.size || (needle.data[at] & 15U) == low)
				needles->fitting[at][low] |= (uint8_t)(1U << needles->count);
	needles->longest = MAX(needles->longest, needle.size);
	needles->all[needles->count++] = needle;
}

// A short stretch at a time, so that a near hit does not wait on far searches for the others.
static size_t find_one_by_one(const struct needles *needles, struct bytes haystack, size_t from,
			      size_t *which)
{
	enum { STRETCH = 2048 };
	for (; from < haystack.size; from += STRETCH) {
		size_t first = STRETCH;
		for (size_t i = 0; i < needles->count; i++) {
			struct bytes needle = needles->all[i];
			size_t hit = bytes_find(
				bytes_slice(haystack, from, first + needle.size - 1), needle);
			if (hit != NOT_FOUND) {
				first = hit;
				*which = i;
			}
		}
		if (first < STRETCH)
			return from + first;
	}
	return NOT_FOUND;
}

#ifdef __x86_64__
#define WITH_AVX2 __attribute__((target("avx2")))

static bool starts_with_any(const struct needles *needles, struct bytes rest, size_t *which)
{
	unsigned fits = UINT8_MAX;
	for (size_t at = 0; at < NEEDLE_KEY_BYTES; at++)
		fits &= needles->fitting[at][rest.data[at] & 15U];
	for (; fits; fits &= fits - 1) {
		*which = (size_t)__builtin_ctz(fits);
		if (bytes_starts_with(rest, needles->all[*which]))
			return true;
	}
	return false;
}

// For each of 32 positions, the needles whose first bytes fit there.
WITH_AVX2 static inline __m256i fitting_at(const __m256i *tables, const uint8_t *data)
{
	__m256i fits = _mm256_set1_epi8(-1);
#pragma GCC unroll 4
	for (size_t at = 0; at < NEEDLE_KEY_BYTES; at++)
		fits &= _mm256_shuffle_epi8(tables[at],
					    _mm256_loadu_si256((const void *)(data + at)) &
						    _mm256_set1_epi8(15));
	return fits;
}

WITH_AVX2 static inline uint64_t nonzero_lanes(__m256i lanes)
{
	return ~(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(lanes, _mm256_setzero_si256()));
}

WITH_AVX2 static size_t find_together(const struct needles *needles, struct bytes haystack,
				      size_t *which)
{
	enum { BLOCK = 64 };
	__m256i tables[NEEDLE_KEY_BYTES];
	for (size_t at = 0; at < NEEDLE_KEY_BYTES; at++)
		tables[at] = _mm256_broadcastsi128_si256(
			_mm_loadu_si128((const void *)needles->fitting[at]));
	size_t block = 0;
	for (; block + BLOCK + NEEDLE_KEY_BYTES <= haystack.size; block += BLOCK) {
		__m256i low = fitting_at(tables, haystack.data + block);
		__m256i high = fitting_at(tables, haystack.data + block + BLOCK / 2);
		if (_mm256_testz_si256(low | high, low | high))
			continue;
		for (uint64_t hits = nonzero_lanes(low) | nonzero_lanes(high) << BLOCK / 2; hits;
		     hits &= hits - 1) {
			size_t at = block + (size_t)__builtin_ctzll(hits);
			if (starts_with_any(needles, bytes_from(haystack, at), which))
				return at;
		}
	}
	return find_one_by_one(needles, haystack, block, which);
}
#endif

size_t needles_find(const struct needles *needles, struct bytes haystack, size_t *which)
{
#ifdef __x86_64__
	if (__builtin_cpu_supports("avx2"))
		return find_together(needles, haystack, which);
#endif
	return find_one_by_one(needles, haystack, 0, which);
}
