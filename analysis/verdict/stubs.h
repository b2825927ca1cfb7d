// Kernels that load on a GPU and do nothing there, because their source tests __CUDA_ARCH__.
#pragma once

#include "analysis/verdict/verdict.h"

enum stub_sign { STUB_RETURNS, STUB_TRAPS, STUB_SLIVER };

struct stub {
	const struct name *name;
	enum stub_sign sign;
	struct target loaded;
	struct target fuller; // where it has real code; its kind is 0 if nowhere
};

struct file_stubs {
	const struct host_file *file;
	VECTOR(struct stub) stubs;
	size_t kernels;	   // in the images that would be loaded
	bool by_size_only; // a snapshot does not say what a kernel does
};

typedef VECTOR(struct file_stubs) stub_list;

// Adds each file that has some, or that could not be wholly examined.
void stubs_find(const struct answer *answer, struct wants *wants, stub_list *files);
void stubs_release(stub_list *files);
