// Finds the text in which NVIDIA's compilers state their release.
#pragma once

#include "base/reader.h"

struct release_search {
	unsigned release; // a VERSION, or 0 until it is found
	uint8_t tail[48]; // of the chunk before
};

void release_search_feed(struct release_search *search, struct bytes chunk);
// 0 if the file has none, or cannot be read.
unsigned release_in_program(const struct source *source);
// "12.8" or "12.8.93" at the front of the text; or 0.
unsigned release_at(struct bytes text);
