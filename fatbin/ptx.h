// The outline of a PTX module: its header, its kernels and what it needs from other modules.
// Function bodies are skipped, not parsed.
#pragma once

#include "fatbin/entry.h"

enum ptx_guess { PTX_NO, PTX_YES, PTX_UNDECIDED };

// PTX_UNDECIDED when the head holds only comments.
enum ptx_guess ptx_recognise(struct bytes head);
// True if the head is long enough to tell, and does not open with .version and .target.
bool ptx_lacks_header(struct bytes head);

// Without a byte order mark, or the NULs that pad a payload.
struct bytes ptx_text(struct bytes payload);

// The length of the module that starts the bytes, where other data may follow it without a NUL;
// 0 if there is none. *looked is how far that had to look: if to the end, more bytes may change it.
size_t ptx_extent(struct bytes bytes, size_t *looked);

struct ptx_kernel {
	struct bytes name;
	struct bytes text; // from its directives to its closing brace
};

// Borrows from the text.
struct ptx_module {
	uint16_t major, minor;
	struct target target;
	struct bytes header; // up to the end of the .target and .address_size directives
	VECTOR(struct ptx_kernel) kernels;
	VECTOR(struct bytes) device_functions; // the text of each
	VECTOR(struct bytes) extern_functions; // their names
	VECTOR(struct bytes) variables;	       // the declaration of each, outside functions
};

#define AUTO_PTX_MODULE AUTO(ptx_module_release) struct ptx_module

// On failure, what came before the fault is still filled in.
bool ptx_read(struct bytes text, struct ptx_module *module, struct error *error);
void ptx_module_release(struct ptx_module *module);
