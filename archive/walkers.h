// What the files of archive/ share.
#pragma once

#include "archive/archive.h"

archive_walker walk_zip, walk_tar, walk_cpio, walk_7z, walk_ar, walk_rpm;
archive_walker walk_gzip, walk_bzip2, walk_filtered;

// False, with nothing done, when lbzip2 is absent or would not help.
bool walk_through_lbzip2(struct reader *input, const struct archive_visitor *visitor);

// Counts what one member takes in and gives out, against the limit on expansion.
struct expansion_meter {
	struct expansion *whole;
	const struct reader *input;
	uint64_t input_start, output_bytes;
};

struct expansion_meter expansion_meter_start(struct expansion *whole, const struct reader *input);
bool expansion_meter_add(struct expansion_meter *meter, size_t produced, struct error *error);
