// Writes a zip whose members come from another, as they are or with new contents. libarchive cannot
// copy a member without inflating it.
#pragma once

#include "archive/zip_index.h"
#include "base/digest.h"
#include "base/new_file.h"

struct zip_writer {
	struct draft *draft; // given, with the next two
	const struct source *old;
	unsigned threads;
	uint64_t size, members;
	struct buffer index;
};

// Each keeps the row's name, time and mode.
bool zip_copy_member(struct zip_writer *writer, const struct zip_row *row, struct error *error);
// The same contents give the same bytes, on any number of threads.
bool zip_replace_member(struct zip_writer *writer, const struct zip_row *row,
			const struct source *contents, struct digest *digest, struct error *error);
bool zip_finish(struct zip_writer *writer, struct error *error);
void zip_writer_release(struct zip_writer *writer);
