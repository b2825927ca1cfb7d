// libarchive, reading from one of our readers.
#pragma once

#include <archive.h>

#include "archive/walkers.h"
#include "archive/zip_index.h"

struct unpacker {
	struct archive *archive;
	struct reader *input;
	const zip_index *index; // of a zip that is read by it; else NULL
	bool needs_filter;	// without one at work, the "contents" would be the input over again
	bool warning_is_damage; // for a header
	size_t longest_header;	// for a format where libarchive holds as much as one claims; else 0
	uint64_t header_start;	// where the member before it ends
	uint64_t data_end;	// of the last byte that libarchive was given and that is no zero
	uint64_t given;		// all of them together
	uint64_t start;		// where libarchive began
	size_t members;		// seen so far, of every type
	bool stopped_early;	// some member was not read to its end
	bool header_overran;
	bool gave_up; // a member's reader holds the reason
};

#define AUTO_UNPACKER AUTO(unpacker_release) struct unpacker

// The caller then enables formats and filters on unpacker->archive.
bool unpacker_create(struct reader *input, struct unpacker *unpacker, struct error *error);
void unpacker_release(struct unpacker *unpacker);

// Whether the input has anything but zeros beyond its first `consumed` bytes. It reads on to see.
bool unpacker_leaves_data(const struct unpacker *unpacker, uint64_t consumed);
bool name_is_printable(struct bytes name);

// Visits each regular file. With `unnamed`, the members are given no name.
bool unpacker_walk(struct unpacker *unpacker, const struct archive_visitor *visitor, bool unnamed,
		   struct error *error);

// Visits the member whose header was just read. False leaves it to libarchive, with nothing done.
bool zip_visit_deflated(const struct unpacker *unpacker, const struct archive_visitor *visitor,
			const char *name);
// Visits the members of a streamed zip up to the first that is not plain, and counts them.
size_t zip_visit_plain_front(struct reader *zip, const struct archive_visitor *visitor);
