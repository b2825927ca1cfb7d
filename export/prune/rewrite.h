// One file, as its plan would have it.
#pragma once

#include "export/prune/program.h"

struct rewrite {
	// Given, with splice.old.
	const struct file_plan *plan;
	unsigned threads;

	struct splice splice;
	struct program program;
	move_list moves;
	struct piece *compressed; // by entry; empty for one that stays as it is
	bool *is_pinned;	  // by container: something other than a wrapper may know it
	bool has_changed;
	struct source result;
};

#define AUTO_REWRITE AUTO(rewrite_release) struct rewrite

// Fails with ERROR_UNSUPPORTED for a layout that it does not understand.
bool rewrite_make(struct rewrite *rewrite, struct error *error);
// Follows every wrapper of a written result, and compares what it reaches with the original.
bool rewrite_verify(const struct rewrite *rewrite, const struct source *written,
		    struct error *error);
void rewrite_release(struct rewrite *rewrite);

// For those two. A bare fatbin is its one section.
bool rewrite_read_program(const struct rewrite *rewrite, const struct source *source,
			  struct program *program, struct error *error);
// The address of a container, or NO_OFFSET if it is in no code section.
uint64_t container_address(const struct program *program, const struct container *container);

// An entry with its header, or a whole group.
struct stored_entry {
	size_t index; // of its first member
	uint64_t offset, size;
	enum entry_fate fate;
};

// *entry starts zeroed. False after the last.
bool next_stored_entry(const struct rewrite *rewrite, const struct container *container,
		       struct stored_entry *entry);
