// Finds the Python packages among the builds: their stacks, what each was built for, and what each
// lacks in its framework.
#pragma once

#include "scan/builds/installed.h"

struct placing {
	struct host_file *file;
	struct location at;		   // its path is NULL for a stream
	struct node *build;		   // or NULL
	bool is_packed;			   // the build is the whole archive
	size_t root_bytes;		   // of the path before the file's place
	const struct ownership *ownership; // or NULL
};

typedef VECTOR(struct placing) placing_list;

void packages_find(struct scan *scan, struct installed *installed, const placing_list *placings);
// A part of that. A failure to read is noted in `failure`.
void unmet_symbols_find(struct model *model, struct error *failure);
