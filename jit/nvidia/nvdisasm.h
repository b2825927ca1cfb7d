// NVIDIA's disassembler, found and run when machine code is asked for.
#pragma once

#include "base/buffer.h"

// Its path, as a new string: `chosen`, unless that is NULL; else from NVDISASM_PATH,
// toolkit_find() or /usr/local/cuda. On failure NULL, and the error says how to get it.
char *nvdisasm_find(const char *chosen, struct error *error);

// Appends what it prints for the cubin. `options` end with NULL. Safe to call from several threads.
bool nvdisasm_run(const char *program, struct bytes cubin, const char *const options[],
		  struct buffer *text, struct error *error);
