// The table behind paste/gpu_names.h.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Each model is the line's prefix and one of its comma-separated names. A remark in brackets
// tells apart the cards that share a name.
struct gpu_line {
	uint32_t sm;
	const char *prefix, *models;
};

extern const struct gpu_line gpu_lines[];
extern const size_t gpu_line_count;

// The chips that lspci names, in lower case with commas between them.
struct gpu_chips {
	uint32_t sm;
	const char *codes;
};

extern const struct gpu_chips gpu_chips[];
extern const size_t gpu_chips_count;

// A GPU with one of these in its name exists only in Arm machines.
extern const char arm_only_words[];
// With one of these, cuda-compat refuses it.
extern const char consumer_words[];
