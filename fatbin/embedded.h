// Device code that lies in a host file in no container: PTX as text or in gzip, cubins plain or
// compressed, and LLVM's offload binaries. Nothing marks most of it, so a find counts only if it
// parses whole. The finder calls this at each sign, in its one pass.
#pragma once

#include "base/limits.h"
#include "base/needles.h"
#include "base/reader.h"
#include "base/spool.h"
#include "fatbin/codec.h"

enum embedding { EMBEDDED_CUBIN, EMBEDDED_PTX, EMBEDDED_OFFLOAD, EMBEDDED_FAULT };

struct embedded_image {
	enum embedding embedding;
	uint64_t offset, size; // with its wrapping
	struct entry entry;    // a cubin that was only sighted has no kind
	uint64_t kernels_hash; // of the names of a PTX module's kernels
	struct error *fault;   // for EMBEDDED_FAULT
};

struct embedded_search {
	// Given.
	const struct limits *limits;
	struct spool *keep;    // takes a copy of each image; may be NULL
	bool wants_all_cubins; // otherwise they are only sighted, once there is a container
	bool wants_names;
	bool file_has_container; // as far as is known yet

	VECTOR(struct embedded_image) images;
	string_list names;    // that start with "libcu", as a call of dlopen would give them
	struct error failure; // a failed read or write, or too many false starts
	struct decoder decoder;
	uint64_t quiet_until; // the end of the last find
	uint64_t wasted;      // bytes that were looked at for nothing
	bool has_sighted;
};

// Adds the strings at which an image may start, and returns how many there are.
size_t embedded_add_signs(const struct embedded_search *search, struct needles *needles);
// Looks at what starts at the reader's offset with that sign, and leaves it unread.
void embedded_try(struct embedded_search *search, struct reader *input, size_t sign);
void embedded_search_release(struct embedded_search *search);
