// Code that a build ships more than once: a kernel that several source files each compiled, and
// whole files.
#pragma once

#include "analysis/size/cost.h"
#include "model/demangler.h"
#include "model/selection.h"

struct kernel_copy {
	const struct host_file *file;
	const struct entry *entry;
	const struct kernel *kernel;
	struct cost cost;
	size_t library, name; // numbers that are equal for copies
};

// One name with code of one size for one target, in several entries of a library.
struct duplicate {
	const struct kernel_copy *items;
	size_t count;
	struct cost wasted; // by all but the first
};

// The duplicates of one name in one library.
struct duplicated_kernel {
	const char *name;
	size_t first, count; // among the duplicates
	size_t widest;	     // the first of those with the most copies
	size_t targets;
	struct cost wasted;
};

// They have the same size, entries, kernels and code. Their host code is not compared.
struct identical_files {
	VECTOR(const struct host_file *) files;
	struct cost wasted;
};

struct duplicates {
	VECTOR(struct kernel_copy) copies;
	VECTOR(struct duplicate) all;
	VECTOR(struct duplicated_kernel) kernels; // the most wasteful first
	MAP(struct identical_files) files;	  // likewise
	// The kernels of a file that is itself a copy count only with the files.
	struct cost wasted_by_kernels, wasted_by_files;
};

// The selected entries need their kernels, with WANT_CODE. Names live as long as the demangler.
void duplicates_find(const struct model *model, const struct selection *selection,
		     struct demangler *demangler, struct duplicates *duplicates);
void duplicates_release(struct duplicates *duplicates);
