// Where the bytes of several builds go, row against row.
#pragma once

#include "analysis/size/sizes.h"

struct size_change {
	const char *label;
	bool is_overhead;
	struct cost *costs; // by build; zero where it has no such row
	struct cost moved;  // from the first build to the last, up or down
};

struct size_diff {
	enum size_grouping grouping;
	MAP(struct size_change) rows; // the groups, largest change first; then the overheads
	struct cost *totals;	      // by build
	bool is_packed;		      // every build was weighed in its package
	// Of the groups, the first that have changed are shown, and the rest summed up.
	size_t groups, changed, shown;
	struct cost *rest; // by build
};

// For each model, sizes_want() must want nothing more. The request's demangler is not used.
void size_diff_make(const model_list *models, struct size_request request,
		    struct demangling_job *demangling, struct size_diff *diff);
// `top` may be 0, for the usual number.
void size_diff_fold(struct size_diff *diff, size_t builds, size_t top);
void size_diff_release(struct size_diff *diff);
