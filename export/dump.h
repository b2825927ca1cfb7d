// Prints entries as they are decoded: PTX, headers, a cubin's tables or its SASS.
#pragma once

#include "analysis/verdict/images.h"
#include "model/selection.h"
#include "scan/scan.h"
#include "view/out/screen.h"

struct dump_request {
	bool headers, ptx, elf, sass, source;
	struct platform platform; // only the images that it would take, unless it is zeroed
	word_list patterns;	  // of kernels
	uint64_t container;	  // only the one with this number, unless 0
	const char *nvdisasm;
	const struct selection *selection;
};

// Returns how many entries were shown.
size_t dump_entries(struct screen *screen, struct scan *scan, const struct dump_request *request);
