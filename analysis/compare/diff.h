// Builds side by side. Each later build is compared with the first.
#pragma once

#include "analysis/compare/kernel_diff.h"
#include "analysis/compare/size_diff.h"
#include "analysis/compare/support.h"
#include "analysis/conclusion.h"
#include "model/coverage.h"

// What a gate can fail on.
enum condition {
	LOST_GPU,
	DRIVER_FLOOR,
	GROWTH,
	NOW_JIT,
	REMOVED_TARGET,
	REMOVED_KERNEL,
	OVER_SIZE,
	MORE_REGISTERS, // these three are in the order of enum kernel_measure
	MORE_STACK,
	MORE_SPILLS,
	CONDITIONS
};

static inline enum kernel_measure measure_for(enum condition condition)
{
	return (enum kernel_measure)(condition - MORE_REGISTERS + MEASURE_REGISTERS);
}

struct diff_request {
	const struct selection *selection;
	struct rules rules;
	struct driver driver;
	bool with_kernels;
	word_list patterns; // if there are any, only those kernels make a difference
	bool is_gate;	    // only the chosen conditions fail, and not every difference
	bool chosen[CONDITIONS];
	size_t top;	     // kernels in each short list, or rows of sizes; 0 for the usual number
	bool keeps_all_rows; // of sizes and kernels
	double growth_percent;
	uint64_t size_limit;
	enum size_grouping grouping;	   // SIZE_BY_TARGET needs no rows of its own
	struct demangling_job *demangling; // for the other groupings
};

struct compared_build {
	const struct model *model;
	struct coverage coverage; // of all its files
	struct requirements requirements;
	struct support support;
	unsigned driver_floor;	// for the selected targets
	bool is_whole;		// everything was read and understood
	uint64_t quiet_bytes;	// stored for the quiet targets
	uint64_t package_bytes; // 0 unless it is a package, or a folder of them
	uint64_t shipped_bytes; // that, or the size of a lone file; else 0

	// Against the first build. Nothing counts as gone from a build that is not whole.
	target_list added, removed, coverage_changed;
	struct gpu_changes gpus;
	struct kernel_diff kernels;
	bool differs;
	bool violates[CONDITIONS];
};

enum library_status {
	LIBRARY_SAME,
	LIBRARY_CHANGED,
	LIBRARY_ADDED,
	LIBRARY_REMOVED,
	LIBRARY_UNREAD
};

// One library in one build.
struct library_cell {
	enum library_status status; // against the first build, by headers and sizes
	uint64_t stored_bytes;
};

// One library in all the builds.
struct library_row {
	size_t row;		    // of the pairing
	enum library_status status; // in the last build where it is not the same
	uint64_t change;	    // from the first build to the last, up or down
};

struct diff {
	const struct diff_request *request;
	model_list models;
	struct compared_build *builds;
	size_t count;
	target_list targets; // of any build
	target_list quiet;   // those that all have, with the same coverage
	struct pairing pairing;
	VECTOR(struct library_cell) libraries; // as the cells of the pairing
	VECTOR(struct library_row) ranked;
	size_t differing; // the first of those
	struct size_diff sizes;
	bool differs, is_whole, is_violated;
	bool cannot_tell[CONDITIONS]; // of those that the gate asks about
	unsigned lacks;		      // in any build
	enum conclusion conclusion;
};

void diff_make(const model_list *models, const struct diff_request *request, struct wants *wants,
	       struct diff *diff);
void diff_release(struct diff *diff);

static inline const struct library_cell *diff_library(const struct diff *diff, size_t row,
						      size_t build)
{
	return &diff->libraries.items[row * diff->count + build];
}
