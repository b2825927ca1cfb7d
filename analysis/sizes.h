// Where a build's bytes go. Every byte of every file with device code lands in exactly one row.
#pragma once

#include "model/demangler.h"
#include "model/selection.h"

enum size_grouping { SIZE_BY_TARGET, SIZE_BY_FILE, SIZE_BY_KIND, SIZE_BY_KERNEL, SIZE_BY_TEMPLATE };

struct size_row {
	const char *label;
	uint64_t stored_bytes, decoded_bytes;
	bool is_overhead; // host code, headers and the like, rather than one of the groups
};

struct sizes {
	VECTOR(struct size_row) rows; // the groups, largest first; then the overheads
	uint64_t stored_bytes, decoded_bytes;
	struct names labels;
};

struct size_request {
	enum size_grouping grouping;
	const struct selection *selection;
	size_t top;		     // further groups share one row; 0 for no limit
	struct demangler *demangler; // for kernels and templates
};

// An entry is compressed as a whole, so its stored bytes are shared among its kernels in
// proportion to their decoded bytes.
void sizes_measure(const struct model *model, const struct size_request *request,
		   struct wants *wants, struct sizes *sizes);
void sizes_release(struct sizes *sizes);
