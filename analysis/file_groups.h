// Files whose summaries differ only in their numbers, so that one table can stand for them.
#pragma once

#include "model/coverage.h"

// They have the same format, CPU, targets, gaps and notes.
struct like_files {
	const struct host_file *first;
	size_t count;
	struct coverage coverage; // of them all
};

struct file_groups {
	struct coverage total;
	MAP(struct like_files) all;
	size_t *of_file; // an index into `all` for each of the model's files, or NOT_FOUND if it
			 // has no selected target
};

void file_groups_make(const struct model *model, const struct selection *selection,
		      struct file_groups *groups);
void file_groups_release(struct file_groups *groups);
