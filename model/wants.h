// What a question needs to know beyond the headers. Analysis cannot decode: it notes here each fact
// that it lacked, and is asked again once scan/learn/learn.h has fetched them all.
#pragma once

#include "model/model.h"

enum wanted {
	WANT_CONTAINER, // has_kernel and is_nvidias
	WANT_LINKS,	// is_linked, for the whole file
	// The kernels of an entry.
	WANT_NAMES,
	WANT_RESOURCES,
	WANT_CODE,
	WANT_BODIES,
	WANT_REPACKING, // of an entry
	WANT_VARIABLES, // of a cubin
};

struct want {
	const struct host_file *file;
	enum wanted wanted;
	uint32_t index; // of the container or entry
};

struct wants {
	VECTOR(struct want) all;
	bool builds, toolkits; // for every file
};

enum kernel_detail detail_for(enum wanted wanted);

void want(struct wants *wants, const struct host_file *file, enum wanted wanted, size_t index);
// Does nothing if they are known. With WANT_CODE, what cannot be decoded is hashed as it is.
void want_kernels(struct wants *wants, const struct host_file *file, const struct entry *entry,
		  enum wanted wanted);

// Whether the question will be asked again.
bool wants_any(const struct wants *wants, const struct model *model);

// An unknown container is wanted, and counts as holding a kernel meanwhile.
bool holds_kernel(struct wants *wants, const struct host_file *file, size_t container);
// How many of them hold a kernel, counting no further than `enough`. It wants as few as it can.
size_t count_with_kernels(struct wants *wants, const struct host_file *file,
			  const index_list *containers, size_t enough);

// Where a search that goes through containers has got to. The more that it has passed, the more
// it wants at once, so that it ends in a few rounds.
struct search_pace {
	size_t passed, wanted;
};

// Wants the container, and says whether that is enough for this round.
bool want_and_pause(struct wants *wants, const struct host_file *file, size_t container,
		    struct search_pace *pace);
