// The text of an entry's kernels: PTX as it is, and machine code through nvdisasm.
#pragma once

#include "base/buffer.h"

struct kernel_filter {
	bool (*takes)(const void *context, struct bytes name); // NULL takes all
	const void *context;
};

// These append. With a header, the kernels can be compiled by themselves.
bool listing_of_ptx(struct bytes text, struct kernel_filter filter, bool with_header,
		    struct buffer *into, struct error *error);
bool listing_of_cubin(struct bytes bytes, struct kernel_filter filter, const char *nvdisasm,
		      bool with_source, struct buffer *into, struct error *error);
