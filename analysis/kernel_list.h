// The kernels that match a request, in the order asked for.
#pragma once

#include "analysis/occupancy.h"
#include "analysis/verdict/images.h"
#include "model/demangler.h"
#include "model/selection.h"

enum kernel_order {
	BY_FILE,
	BY_NAME,
	BY_CODE,
	BY_REGISTERS,
	BY_SHARED,
	BY_STACK,
	BY_CONSTANT,
	BY_SPILLS
};

struct kernel_request {
	const struct selection *selection;
	word_list patterns;
	struct platform platform; // only the images that it would take, unless it is zeroed
	uint32_t block;		  // for its occupancy; 0 for the best size
	target_list missing;	  // at most one: only kernels that this target lacks
	enum kernel_order order;
	uint64_t top; // 0 for all
	bool names_only;
	struct demangler *demangler;
};

struct kernel_row {
	const struct host_file *file;
	const struct entry *entry;
	const struct kernel *kernel;
	const char *label; // when sorting by name
	uint64_t weight;   // when sorting by a number
	size_t position;
	struct occupancy occupancy; // on the request's platform
};

struct kernel_list {
	VECTOR(struct kernel_row) rows; // file by file
	size_t undecodable; // selected entries that are obfuscated, or neither cubin nor PTX
	size_t chosen;	    // entries
	bool cannot_tell;   // what the missing target lacks, in some file
};

void kernel_list_make(const struct model *model, const struct kernel_request *request,
		      struct wants *wants, struct kernel_list *list);
