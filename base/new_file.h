// Writes a file so that it appears whole or not at all.
#pragma once

#include "base/buffer.h"
#include "base/file.h"

enum new_file_flags {
	NEW_FILE_REPLACE =
		1, // takes the name, and the mode unless that forbids it; no link is followed
	NEW_FILE_DURABLE = 2, // on disk before it gets its name
	NEW_FILE_LARGE = 4,   // so it is worth some more calls to give it no name meanwhile
};

// A file on its way to a name.
struct draft {
	const char *path;
	unsigned flags;
	char *name;	  // its own, meanwhile
	bool has_name;	  // where the system allows, it has none, and so cannot be left behind
	struct file file; // it may be read too
};

#define AUTO_DRAFT AUTO(draft_discard) struct draft

// A request to stop waits until the draft is published or discarded, and makes writing fail.
bool draft_begin(struct draft *draft, const char *path, unsigned flags, struct error *error);
bool draft_write(struct draft *draft, struct bytes bytes, struct error *error);
bool draft_copy(struct draft *draft, const struct source *source, struct error *error);
bool draft_publish(struct draft *draft, struct error *error);
void draft_discard(struct draft *draft);

void file_remove(const char *path);
void file_take_mode(const struct file *file, const struct file *model);
// A link that is there already, and the same, is no failure.
bool link_copy(const char *from, const char *to, struct error *error);

// All those steps. Safe to call from several threads.
bool new_file_write(const char *path, struct bytes contents, unsigned flags, struct error *error);

// Whether a request to stop is waiting for a draft, whose next write will fail.
bool stop_is_requested(void);
// Between these, a request to stop waits. The second is due even if the first fails.
bool unfinished_file_begin(struct error *error);
void unfinished_file_end(void);

// Makes a request to stop remove unfinished files, write `notice` to standard error and end the
// process. Also turns a file size limit into an ordinary write error.
void new_file_guard_signals(const char *notice);
