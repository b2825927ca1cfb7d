// Libraries that are known by name. This is the last resort, for what no sign in the bytes or in a
// package's layout can tell.
#pragma once

#include "model/model.h"

enum library_rule {
	RULE_ORDINARY,
	RULE_DISPATCHING, // NVIDIA's way: a portable core, and many kernels for single GPUs
	RULE_LAYERED,	  // a portable core with extras, but never only single-GPU kernels
	RULE_TORCH,	  // ordinary, but what has another's targets or lies in data is no fault
	RULE_BUNDLE,	  // only static libraries, of which NVIDIA's may come first
};

struct library {
	enum library_rule rule;
	bool is_nvidias;
	bool is_optional_by_user;
	// Its callers use it on some GPUs only, or only when asked to, by this evidence. Or NULL.
	const char *optional_because;
};

// The lists hold the user's globs.
struct library library_of(const struct host_file *file, const word_list *dispatching,
			  const word_list *optional);

// Whether it is PyTorch, or an extension that is built against it.
bool library_is_built_with_torch(const struct host_file *file);
