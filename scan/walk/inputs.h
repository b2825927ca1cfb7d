// Turns the user's paths into the list of files to scan.
#pragma once

#include "scan/walk/visit.h"

struct input {
	const struct node *node;
	struct store store;   // none for a stream, which the node names
	char *member;	      // the whole of "archive:member", when one was asked for
	bool is_image_folder; // an OCI layout; the store is the file that says so
	size_t operand;
	uint64_t size;
	const struct digest *digest; // that it must have, or NULL
	bool named_by_user;
	bool is_absent;	     // so its fault is only a warning
	struct error *fault; // why it cannot be scanned, or NULL
};

typedef VECTOR(struct input) input_list;

// Walks folders, in name order. A file that is reached twice is listed once, and one whose first
// bytes are of no interest is only counted in its operand's tally.
void inputs_collect(const struct scan_options *options, struct model *model, input_list *inputs);
// Leaves out the interpreter's modules that are for another Python, and adds a remark for each.
void inputs_drop_foreign_modules(input_list *inputs, struct python_imports *python);
void inputs_release(input_list *inputs);
