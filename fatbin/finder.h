// Finds containers in one forward pass, reading their headers and hopping over their payloads.
// It does not know which section it is in: the caller decides what each find means.
#pragma once

#include "base/limits.h"
#include "base/reader.h"
#include "base/spool.h"
#include "fatbin/embedded.h"
#include "fatbin/pruning.h"

struct found_container {
	uint64_t offset;
	uint64_t size;	  // with its header, as far as it could be read
	uint64_t kept_at; // in the spool, if there is one
	size_t first_entry, entry_count;
	bool plausible; // it starts with a well-formed entry, so the magic was no accident
	bool is_mark;	// of pruning
	bool faulty;	// though its faults may be missing from a list that is full
};

struct found_fault {
	size_t container;
	struct error error;
};

// From the first to just past the last byte that is not zero, between two containers.
struct found_junk {
	uint64_t from, to;
};

struct found_code {
	VECTOR(struct found_container) containers;
	entry_list entries;
	VECTOR(struct found_fault) faults; // in order of container
	VECTOR(struct found_junk) junk;
	struct pruning pruning; // by the last mark
	struct error keeping;	// why the spool failed

	// Given, and optional.
	struct embedded_search *embedded; // is shown what lies between the containers
};

// Adds each container that starts before `until`. With `keep`, copies their bytes to it.
void find_containers(struct reader *input, uint64_t until, const struct limits *limits,
		     struct spool *keep, struct found_code *code);
void found_code_release(struct found_code *code);

// Fails, and marks the entry as broken, if decoding it would pass the limit.
bool entry_check_limit(struct entry *entry, const struct limits *limits, struct error *error);
