// Lists of targets as people have them: from PyTorch, CMake, nvcc, nvidia-smi and JAX. Each
// spelling keeps the meaning that it has at home; fatscope-verify(1) has the table.
#pragma once

#include "fatbin/target.h"
#include "known/torch_names.h"

// A generation's name that was used, and that PyTorch reads in two ways.
struct two_meanings {
	const struct torch_name *name;
	bool read_as_in_build; // and not as in an extension
};

typedef VECTOR(struct two_meanings) two_meanings_list;

struct arch_context {
	unsigned toolkit;  // gives "all" and "all-major" their meaning; 0 if it is not known
	bool sm_means_ptx; // as in cuobjdump's listings of PTX
	// Appends this machine's GPUs as cubin targets, for "native". May be NULL.
	bool (*local_gpus)(target_list *targets, struct error *error);
	two_meanings_list *two_meanings; // added to, unless it is NULL
};

// Adds to `targets`.
bool arch_list_parse(const char *text, const struct arch_context *context, target_list *targets,
		     struct error *error);

// Whether the list's meaning depends on context->toolkit.
bool arch_list_needs_toolkit(const char *text);

// Takes "8.6", "9.0a" or "(8, 6)" off the front of *rest.
bool arch_take_capability(struct bytes *rest, struct target *target);
