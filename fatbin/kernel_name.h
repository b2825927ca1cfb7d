// Kernel names: demangled, reduced to their template, or masked for comparing builds.
// Each function replaces the contents of `into`.
#pragma once

#include "base/buffer.h"
#include "base/limits.h"

enum demangling {
	DEMANGLED,
	NOT_MANGLED,	 // or not in a way that we can undo
	INPUT_TOO_LONG,	 // --max-mangled
	OUTPUT_TOO_LONG, // --max-demangled
};

// Gives the name as it is when it cannot be demangled. The calling thread needs 8 MiB of stack.
enum demangling kernel_name_demangle(const char *name, const struct limits *limits,
				     struct buffer *into);

// "void at::fill<float, 4>(float*)" gives "at::fill".
void kernel_name_template(struct bytes demangled, struct buffer *into);

// Hides the most deeply nested arguments first, until the name has at most `width` bytes.
void kernel_name_shorten(struct bytes demangled, size_t width, struct buffer *into);

// Leaves out the namespaces that follow the build's folder, targets or version of CCCL, so that a
// kernel has the same name in two builds.
void kernel_name_stabilize(struct bytes demangled, struct buffer *into);

// The source file that some mangled name in the text tells of, as "reduce.cu"; or nothing.
void kernel_name_find_source(struct bytes text, struct buffer *into);

// Replaces the parts that follow the build's folder, temporary files or list of targets.
// Works on any text that holds mangled names, such as PTX.
void kernel_name_mask(struct bytes text, struct buffer *into);
