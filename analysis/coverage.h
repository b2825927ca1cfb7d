// In how many containers each target occurs, and what it weighs. The driver chooses container by
// container, so a plain list of targets misleads.
#pragma once

#include "analysis/selection.h"

struct target_coverage {
	struct target target;
	size_t containers, entries, obfuscated_entries;
	size_t registered; // those of its containers that the runtime loads by itself
	uint64_t stored_bytes, decoded_bytes;
	const struct container *last; // the last one counted
};

// A range of VERSIONs; both are 0 when there is none.
struct version_range {
	unsigned oldest, newest;
};

// Counts the loadable containers; or the relocatable ones, for a file that has no others.
struct coverage {
	VECTOR(struct target_coverage) targets; // in target order
	size_t files, containers;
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

// "zstd", "lz4, none", or nothing.
void coverage_describe_codecs(const struct coverage *coverage, struct buffer *into);
// "8.7", "6.5 to 8.7", or nothing.
void version_range_describe(struct version_range range, struct buffer *into);

// The newest toolkit that made any of the inventory's code; 0 if unknown. Decodes a few cubins.
unsigned inventory_toolkit(struct inventory *inventory);
