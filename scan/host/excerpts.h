// Keeps those parts of a streamed host file that its section reader will want, so that the file
// needs no copy on disk.
//
// The reader is run on what has passed so far. Each range that it misses and that still lies
// ahead is kept when it comes by, and the reader is then run again. A table of section names
// comes before the table that locates it; it is caught by keeping the bytes before each wanted
// range, and those around each ".shstrtab".
#pragma once

#include "base/layout.h"
#include "base/reader.h"

struct excerpt {
	uint64_t from, to;
	struct buffer kept; // the front of the range, as far as it has passed
};

struct excerpts {
	layout_reader *read_layout;
	VECTOR(struct excerpt) planned;
	struct excerpt guessed[8]; // the newest few
	size_t guesses;
	struct buffer recent; // the last bytes before the current chunk
	// A dynamic section comes long after the strings that it points to, so whatever looks like
	// a library's name is kept, if the caller asks.
	bool keeps_library_names;
	VECTOR(struct excerpt) library_names;
	uint64_t planned_bytes;
	uint64_t retry_at;
	VECTOR(struct excerpt) missed; // in the current run of the reader
};

// At least the first `head_bytes` are kept.
void excerpts_start(struct excerpts *excerpts, layout_reader *read_layout, size_t head_bytes);
reader_tap excerpts_tap;
// Reads from what was kept; any other range fails with ERROR_UNSUPPORTED.
struct source excerpts_source(struct excerpts *const *excerpts, uint64_t file_size);
void excerpts_release(struct excerpts *excerpts);
