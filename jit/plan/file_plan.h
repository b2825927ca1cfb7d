// What the two planners, of PTX and of containers, know of one file.
#pragma once

#include "jit/jit.h"
#include "jit/plan/device_link.h"

struct container_plan {
	bool needs_image;	  // the verdict counts its lack of one as a fault
	bool is_input, is_output; // of the device link
};

struct file_plan {
	struct jit *jit;
	struct wants *wants;
	const struct file_verdict *verdict;
	const struct host_file *file;
	struct device_link link;
	struct container_plan *containers; // by container
};

// Each adds the file's trials.
void plan_ptx(const struct file_plan *plan);
void plan_containers(const struct file_plan *plan);

#define PENDING ((struct trial_result){.status = TRIAL_PENDING})

static inline struct trial_result skipped(enum cause cause)
{
	return (struct trial_result){.status = TRIAL_SKIPPED, .cause = cause};
}

// For an input of a link that is not tried. It matters only if the driver would have to link.
static inline struct trial_result skipped_input(const struct file_plan *plan)
{
	bool is_needed = plan->verdict->is_relinked && plan->verdict->counts;
	return skipped(is_needed && !plan->link.outputs.count ? CAUSE_UNCLEAR_LINK
							      : CAUSE_RELOCATABLE);
}

// The CUDA runtime loads a program's own fatbin section as it is. Anywhere else, code that calls
// into another module may be waiting for a link.
static inline enum cause link_excuse(const struct container *container)
{
	bool is_final = container->placement == PLACED_REGISTERED && container->section[0];
	return is_final ? CAUSE_NONE : CAUSE_UNRESOLVED;
}
