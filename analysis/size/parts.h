// Cuts a build into parts. Every byte of every file with device code is in exactly one, and so is
// every byte of the packages around them.
#pragma once

#include "analysis/size/cost.h"
#include "model/selection.h"

enum part_kind {
	PART_ENTRY,
	PART_KERNEL,
	PART_SECTION,
	// Overheads, in the order in which they are shown.
	PART_SHARED,
	PART_ELF_TABLES,
	PART_UNSAVED,
	PART_UNREAD,
	PART_UNSELECTED,
	PART_RELOCATABLE,
	PART_OTHER_FILES,
	PART_HEADERS,
	PART_PADDING,
	PART_HOST,
	PART_KINDS,
};

struct part {
	enum part_kind kind;
	struct cost cost;
	const struct host_file *file; // NULL for PART_OTHER_FILES
	const struct entry *entry;    // NULL outside entries
	const struct kernel *kernel;  // for PART_KERNEL
	enum section_kind section;    // for PART_SECTION
};

struct partition {
	const struct selection *selection;
	// How far selected entries are cut up: PART_ENTRY, PART_KERNEL or PART_SECTION. An entry is
	// compressed as a whole, so its bytes are shared out in proportion to the decoded ones.
	enum part_kind finest;
	void (*visit)(void *context, const struct part *part);
	void *context;
};

// Kernels and sections must have been read.
void parts_visit(const struct model *model, const struct partition *partition);

// "[host code and data]", for an overhead.
const char *part_label(enum part_kind kind);
