// What the files of archive/ share.
#pragma once

#include "archive/archive.h"

archive_walker walk_zip, walk_tar, walk_cpio, walk_7z, walk_ar, walk_rpm;
archive_walker walk_gzip, walk_filtered;

// Counts what one member takes in and gives out, against the limit on expansion.
struct expansion_meter {
	struct expansion *whole;
	const struct reader *input;
	uint64_t input_start, output_bytes;
};

struct expansion_meter expansion_meter_start(struct expansion *whole, const struct reader *input);
bool expansion_meter_add(struct expansion_meter *meter, size_t produced, struct error *error);
