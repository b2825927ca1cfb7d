// Writes a file so that it appears whole or not at all.
#pragma once

#include "base/buffer.h"

enum new_file_flags {
	NEW_FILE_REPLACE =
		1, // takes the name, and the mode unless that forbids it; no link is followed
	NEW_FILE_DURABLE = 2, // on disk before it gets its name
};

// Safe to call from several threads.
bool new_file_write(const char *path, struct bytes contents, unsigned flags, struct error *error);

// Between these, a request to stop waits. The second is due even if the first fails.
bool unfinished_file_begin(struct error *error);
void unfinished_file_end(void);

// Makes a request to stop remove unfinished files, write `notice` to standard error and end the
// process. Also turns a file size limit into an ordinary write error.
void new_file_guard_signals(const char *notice);
