// Where things were found, as a tree: operand, folder, archive, file. A node is known by its
// address. Its path is only for showing, and is never parsed.
#pragma once

#include "base/buffer.h"
#include "model/dependency.h"

#define STANDARD_INPUT_NAME "<stdin>"

enum node_kind {
	NODE_OPERAND, // one word of the command line, or of the one that saved a snapshot
	NODE_FOLDER,  // from which a walk began
	NODE_FILE,    // on disk; its name is relative to a folder above it
	NODE_STREAM,  // standard input
	NODE_MEMBER,  // of the archive above it
	NODE_SAVED,   // in the snapshot above it; its name is its path as it was shown then
	// Builds. These hang beside the files that belong to them.
	NODE_DISTRIBUTION, // a wheel, packed or installed: "torch 2.10.0"
	NODE_CONDA_PACKAGE,
	NODE_PYTHON_PACKAGE, // a top-level one that no RECORD accounts for
	NODE_STATIC_LIBRARY,
};

struct node {
	const struct node *parent;	 // NULL for an operand of this run
	struct dependency *dependencies; // of a packed wheel; or NULL
	struct package *package;	 // of a build, in check; or NULL
	enum node_kind kind;
	bool in_static_library;
	const char *name; // its own; the end of `path`
	char path[];	  // "torch.whl:torch/lib/libtorch_cuda.so"
};

typedef VECTOR(struct node *) node_list;

// For free(); NULL when memory ran out.
struct node *node_create(const struct node *parent, enum node_kind kind, const char *name);
// The same, owned by the list.
struct node *node_add(node_list *owner, const struct node *parent, enum node_kind kind,
		      const char *name);
void node_list_release(node_list *nodes);

// Whether the glob matches its whole path, or the end of it from any folder or member on.
bool node_matches(const struct node *node, const char *glob);
// Whether it, or a folder or archive around it, has that path.
bool node_is_within(const struct node *node, const char *path);
// The nearest of that kind, from the node itself upwards; or NULL.
const struct node *node_above(const struct node *node, enum node_kind kind);

// "NAME-VERSION-py3-none-any.whl" and "NAME-VERSION.dist-info" both give "NAME VERSION".
void distribution_title(struct bytes name, struct buffer *into);
