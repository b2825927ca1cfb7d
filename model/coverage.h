// In how many containers each target occurs, and what it weighs. The driver chooses container by
// container, so a plain list of targets misleads.
#pragma once

#include "model/selection.h"

struct target_coverage {
	struct target target;
	size_t containers, entries, obfuscated_entries;
	size_t relinked; // those of its containers that have it only in their device link's inputs
	size_t substantial; // those of its containers that are large enough for a kernel
	size_t registered;  // those of its containers that the runtime loads by itself
	uint64_t stored_bytes, decoded_bytes;
	const struct container *last; // the last one counted
};

// Counts the loadable containers; or the relocatable ones, for a file that has no others.
struct coverage {
	VECTOR(struct target_coverage) targets; // in target order
	size_t files, containers, substantial;
	size_t by_placement[PLACEMENT_COUNT];
	uint64_t stored_bytes, decoded_bytes;
	uint64_t uncounted_bytes; // stored in relocatable containers beside loadable ones
	size_t obfuscated_entries;
	bool codecs[CODEC_COUNT];
	struct version_range isa, toolkit;
};

#define AUTO_COVERAGE AUTO(coverage_release) struct coverage

// Adds a file. `selection` may be NULL; it limits the targets, not the count of containers.
void coverage_add(struct coverage *coverage, const struct host_file *file,
		  const struct selection *selection);
// NULL if the target does not occur.
const struct target_coverage *coverage_find(const struct coverage *coverage, struct target target);
void coverage_release(struct coverage *coverage);

// Whether the driver could link the file's device link again for all that this PTX target serves.
bool link_inputs_stand_for(const struct host_file *file, struct target ptx);
