// LLVM's offload binaries, which clang's CUDA and OpenMP drivers put into .llvm.offloading.
// Each entry wraps one image for one GPU. docs/maintainers/formats.md has the layout.
#pragma once

#include "base/source.h"
#include "fatbin/target.h"

#define OFFLOAD_MAGIC LITERAL("\x10\xff\x10\xad")
#define OFFLOAD_BUNDLE_MAGIC LITERAL("__CLANG_OFFLOAD_BUNDLE__")

struct offload_binary {
	uint64_t size, entries;
	// Of one entry.
	uint64_t image_offset, image_size;
	bool is_for_nvidia;
	struct target target; // without a kind; its SM is 0 if the binary names none
};

// False if `source` does not start with one.
bool offload_binary_read(const struct source *source, uint64_t index,
			 struct offload_binary *binary);

// Whether the head of a bundle, the older wrapping, names an NVIDIA target.
bool offload_bundle_is_for_nvidia(struct bytes head);
