// A test double of libcuda.so.1. It is no driver and runs nothing on a GPU. Of fatscope it shares
// only the declarations, so that it cannot repeat fatscope's mistakes.
//
//   DOUBLE_GPUS       "8.6,9.0", or with names "8.6=Some Name"; empty for none. Default 8.6
//   DOUBLE_CUDA       the driver's CUDA version, such as 12.2. Default 13.0
//   DOUBLE_FAULTS     "cuInit=803 cuFuncLoad=hang cuLaunchKernel=crash"; "*" is every call
//   DOUBLE_PTXAS      a real ptxas, to compile PTX with. Without it, only the header is judged
//   DOUBLE_LOG        a file that gets a line for each call: process, call, and for cuInit
//                     the CUDA_ variables
//   DOUBLE_PROHIBITED the number of a GPU whose compute mode is Prohibited
//   DOUBLE_EXCLUSIVE  a file to lock, so that only one process gets a context
//
// A module brings faults of its own in a comment: "// double: cuModuleLoadData=218".
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "jit/nvidia/libcuda.h"

// NOLINTNEXTLINE(bugprone-macro-parentheses): these are parts of a declaration
#define DECLARE(field, symbol, parameters) cuda_result symbol parameters;
#pragma GCC visibility push(default)
CUDA_REQUIRED_CALLS(DECLARE)
CUDA_OPTIONAL_CALLS(DECLARE)
#pragma GCC visibility pop

enum {
	INVALID_VALUE = 1,
	NOT_INITIALIZED = 3,
	INVALID_DEVICE = 101,
	INVALID_CONTEXT = 201,
};

enum need { NEEDS_NOTHING, NEEDS_INIT, NEEDS_CONTEXT };

// Every call starts here: it is logged, checked for order, and given its fault, if it has one.
// `module_faults` may be NULL.
cuda_result enter(const char *call, enum need need, const char *module_faults);

#define ENTER(need, module_faults)                                                                 \
	do {                                                                                       \
		cuda_result refusal = enter(__func__, need, module_faults);                        \
		if (refusal)                                                                       \
			return refusal;                                                            \
	} while (0)

// Hangs, crashes or gives an error, if `faults` says so of this call. From 700 to 799 an error
// sticks to the context.
cuda_result inject(const char *faults, const char *call);

const char *setting(const char *name, const char *otherwise);
unsigned current_sm(void);
// 1202 for CUDA 12.2.
unsigned driver_cuda(void);

enum { MOST_FAULT_BYTES = 256 };

struct CUfunc_st {
	char *name;
	cuda_module module;
};

struct CUmod_st {
	char *ptx; // NULL for a cubin
	bool is_link_input;
	char faults[MOST_FAULT_BYTES];
	struct CUfunc_st *functions;
	unsigned function_count;
};

struct log {
	char *text;
	size_t size;
};

// From the options of a load or a link. False if they are not valid.
bool find_log(unsigned count, const unsigned *options, void **values, struct log *log);
// Writes the text to the log, and gives the code.
cuda_result refuse(struct log log, cuda_result code, const char *text);
void release_module(cuda_module module);

#define CONTAINER_MAGIC "\x50\xed\x55\xba"
// What the double's linker makes: this, then the name of a kernel on each line.
#define LINKED_MAGIC "linked by the test double\n"

// Fills in the module from PTX text, a cubin, a container, or the output of a link.
cuda_result read_image(const void *image, cuda_module module, struct log log);
