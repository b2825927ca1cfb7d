// Searches for any of several short strings in one pass, at about the cost of searching for one.
#pragma once

#include "base/bytes.h"

enum { MOST_NEEDLES = 8, NEEDLE_KEY_BYTES = 4 };

// A zeroed set is empty.
struct needles {
	struct bytes all[MOST_NEEDLES];
	size_t count, longest;
	// For each of the first bytes, by its low four bits: a bit for each needle that it fits.
	uint8_t fitting[NEEDLE_KEY_BYTES][16];
};

// The needle is borrowed, and not empty. They are numbered from 0 as they are added.
void needles_add(struct needles *needles, struct bytes needle);
// The offset of the first that lies wholly within the haystack, or NOT_FOUND.
size_t needles_find(const struct needles *needles, struct bytes haystack, size_t *which);
