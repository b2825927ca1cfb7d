// The device link of a file: what it made, and from what.
//
// Which inputs belong to which link is settled only when the program starts, so every link of a
// file is given all of that file's inputs.
#pragma once

#include "analysis/verdict/file_verdict.h"

struct device_link {
	index_list inputs, outputs; // containers, in the file's order
};

#define AUTO_DEVICE_LINK AUTO(device_link_release) struct device_link

// There are no outputs if the file has no link, or if none can be told from its other containers.
void device_link_find(const struct file_requirements *needs, struct wants *wants,
		      struct device_link *link);
void device_link_release(struct device_link *link);

// What check expects of an output, leaving aside the CUDA runtime, which jit does not load.
struct image_choice device_link_predict(const struct file_requirements *needs, size_t output,
					const struct platform *platform, struct wants *wants);
