// libarchive, reading from one of our readers.
#pragma once

#include <archive.h>

#include "archive/walkers.h"

struct unpacker {
	struct archive *archive;
	struct reader *input;
	size_t members; // seen so far, of every type
	bool gave_up;	// a member's reader holds the reason
};

#define AUTO_UNPACKER AUTO(unpacker_release) struct unpacker

// The caller then enables formats and filters on unpacker->archive.
bool unpacker_create(struct reader *input, struct unpacker *unpacker, struct error *error);
void unpacker_release(struct unpacker *unpacker);

// Visits each regular file. With `unnamed`, the members are given no name.
bool unpacker_walk(struct unpacker *unpacker, const struct archive_visitor *visitor, bool unnamed,
		   struct error *error);
