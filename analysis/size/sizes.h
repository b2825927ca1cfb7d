// Where a build's bytes go. Every byte of every file with device code lands in exactly one row.
#pragma once

#include "analysis/size/cost.h"
#include "model/demangler.h"
#include "model/selection.h"

// From SIZE_BY_KERNEL on, entries are decoded.
enum size_grouping {
	SIZE_BY_TARGET,
	SIZE_BY_FILE,
	SIZE_BY_KIND,
	SIZE_BY_KERNEL,
	SIZE_BY_TEMPLATE,
	SIZE_BY_SECTION,
};

static inline bool groups_by_name(enum size_grouping grouping)
{
	return grouping == SIZE_BY_KERNEL || grouping == SIZE_BY_TEMPLATE;
}

// What a snapshot must not lack, for sizes by that grouping.
static inline unsigned size_needs(enum size_grouping grouping)
{
	return LACKS_PACKAGE_SIZE | (grouping == SIZE_BY_SECTION ? LACKS_SECTIONS : 0);
}

struct size_row {
	const char *label;
	const struct host_file *file; // when grouping by file
	struct cost cost;
	bool is_overhead; // host code, headers and the like, rather than one of the groups
};

struct sizes {
	MAP(struct size_row) rows; // the groups, largest first; then the overheads
	struct cost total;
	bool is_packed; // the costs include bytes in the package
};

struct size_request {
	enum size_grouping grouping;
	const struct selection *selection;
	size_t top;		     // further groups share one row; 0 for no limit
	struct demangler *demangler; // of this model, for kernels and templates
};

void sizes_want(const struct model *model, const struct size_request *request, struct wants *wants);
// Only once nothing more is wanted.
void sizes_measure(const struct model *model, const struct size_request *request,
		   struct sizes *sizes);
void sizes_release(struct sizes *sizes);
