// Libraries that are known by name. This is the last resort, for what no sign in the bytes or in a
// package's layout can tell.
#pragma once

#include "known/library_name.h"

enum cuda_part {
	CUDA_PART_NONE,
	CUDA_PART_DRIVER, // it comes from the machine, and is in no package or image
	CUDA_PART_CORE,	  // whoever links it is unlikely to work without it
	CUDA_PART_ADD_ON, // packages often have a module for it that few of their users load
};

// How it arranges its kernels.
enum library_rule {
	RULE_ORDINARY,
	RULE_DISPATCHING, // NVIDIA's way: a portable core, and many kernels for single GPUs
	RULE_LAYERED,	  // a portable core with extras, but never only single-GPU kernels
	RULE_FRAMEWORK,	  // ordinary, but what has another's targets or lies in data is no fault
	RULE_BUNDLE,	  // only static libraries, of which NVIDIA's may come first
};

enum library_job { JOB_OTHER, JOB_CUDA_DRIVER, JOB_CUDA_RUNTIME, JOB_ROCM_RUNTIME, JOB_SYSTEM };

#define DRIVER_LIBRARY "libcuda.so.1"
#define DRIVER_LINK_NAME "libcuda.so" // which some programs open instead
// NVIDIA's container toolkit uses a newer driver from here, and lists the host's in this file.
#define COMPAT_FOLDER "/usr/local/cuda/compat"
#define HOST_DRIVER_CONFIGURATION "00-nvcr"

struct known_library {
	const char *const *stems; // globs, in lower case
	const char *folder;	  // that it must lie in, or NULL
	// Its callers use it on some GPUs only, or only when asked to, by this evidence. Or NULL.
	const char *optional_because;
	const char *wheel;	   // how the names of NVIDIA's pip packages with it start, or NULL
	const char *symbol_prefix; // where that is not its stem
	// What it opens beside itself when it is first used. Their names end in its whole version,
	// or else in two numbers.
	const char *const *late_parts;
	bool late_parts_share_version;
	bool must_not_be_older; // its callers compare its release with the one they were built for
	bool is_module;		// of Python, and no library
	bool is_nvidias;
	enum cuda_part part;
	enum library_rule rule;
	enum library_job job;
};

// Never NULL: an unknown name gets a zeroed row.
const struct known_library *known_library(const char *path);

static inline enum cuda_part cuda_part_of(const char *name)
{
	return known_library(name)->part;
}

// 575 for ".../compat/libcuda.so.575.57.08"; 0 for a file that is not cuda-compat's.
unsigned compat_branch(const char *path);

// How a library starts the names of its symbols: "nccl" for libnccl.so.2.
struct bytes symbol_prefix_of(const char *library);
bool symbol_has_prefix(const char *symbol, struct bytes prefix);
