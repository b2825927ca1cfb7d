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
	const struct model *model;
	MAP(struct like_files) all;
	size_t *of_file; // an index into `all` for each of the model's files, or NOT_FOUND
};

// False when memory ran out.
bool file_groups_make(const struct model *model, const struct selection *selection,
		      struct file_groups *groups);
// NULL for a file that has none of the selected targets.
const struct like_files *file_groups_find(const struct file_groups *groups,
					  const struct host_file *file);
void file_groups_release(struct file_groups *groups);
