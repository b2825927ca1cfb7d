// A build's bytes as a tree: library, target, template, kernel. It is cut down to fit a page.
#pragma once

#include "analysis/size/cost.h"
#include "model/coverage.h"
#include "model/demangler.h"

#define BARE_CUBINS_LABEL "*.cubin"

// Some builds are thousands of cubins, each a file. Together they count as one library.
static inline bool is_among_bare_cubins(const struct model *model, const struct host_file *file)
{
	enum { FEW_FILES = 20 };
	return model->files.count > FEW_FILES && host_file_is_bare_cubin(file);
}

struct size_node {
	size_t parent; // comes before it; the root, which is first, is its own
	const struct name *label;
	const struct host_file *file; // for a library
	struct cost cost;	      // with all its children
	size_t omitted;		      // children that were too small to keep
	bool is_overhead;
};

struct size_tree {
	MAP(struct size_node) nodes; // by parent and label, until it is cut down
	struct names labels;
	VECTOR(const struct host_file *) libraries; // the largest first; without the bare cubins
	struct coverage all, cubins;
	bool is_packed, has_kernels;
	size_t label_width; // what longer labels must be shortened to
	size_t omitted;	    // all the nodes that were left out
};

// Keeps the largest nodes that would take about `budget` bytes, with their labels, as text.
void size_tree_make(const struct model *model, struct demangler *demangler, size_t budget,
		    struct size_tree *tree);
void size_tree_release(struct size_tree *tree);

// False if it has a snapshot that was saved without them.
bool model_can_give_kernels(const struct model *model);
