// CUDA's own shared libraries, as a loader knows them: by name.
#pragma once

#include "base/bytes.h"

enum cuda_part {
	CUDA_PART_NONE,
	CUDA_PART_DRIVER, // it comes from the machine, and is in no package or image
	CUDA_PART_CORE,	  // whoever links it is unlikely to work without it
	CUDA_PART_ADD_ON, // packages often have a module for it that few of their users load
};

// "cublas" for libcublas.so.12, libcublas-0123abcd.so.12 and cublas64_12.dll; empty for a name
// that is no library's.
struct bytes shared_library_stem(const char *name);
bool shared_library_is(const char *name, const char *stem);
bool shared_library_is_dll(const char *name);
enum cuda_part cuda_part_of(const char *name);
// How the names of NVIDIA's pip packages with that library start: "nvidia-cublas"; or NULL.
const char *cuda_wheel_of(const char *name);
// How a library starts the names of its symbols: "nccl" for libnccl.so.2.
struct bytes cuda_symbol_prefix(const char *library);
bool symbol_has_prefix(const char *symbol, struct bytes prefix);
