// The listings of changed kernels, compared line by line. The program `diff` sees them without the
// numbers that any change shifts, and its hunks are then given the real lines.
#pragma once

#include "scan/scan.h"
#include "view/diff/diff.h"

struct listing_request {
	bool ptx;
	const char *nvdisasm; // NULL for no machine code
	const char *diff;     // that program
	size_t most;
};

// A listing that cannot be made becomes a problem of its file.
bool listing_diffs_make(struct scan scans[2], const struct kernel_diff *kernels,
			const struct listing_request *request, struct listing_diffs *diffs,
			struct error *error);
void listing_diffs_release(struct listing_diffs *diffs);
