// What leaving some targets out would save, and which GPUs it would lose.
#pragma once

#include "analysis/cost.h"
#include "analysis/support.h"

struct drop {
	const target_list *targets;
	target_list absent; // those of them that the build does not have
	bool falls_back;    // a GPU loses its own cubins, and runs other code instead
	struct cost saving; // of their entries, headers included
	struct gpu_changes gpus;
};

// The GPUs change as diff would say of the build without those targets.
void drop_make(const struct model *model, const struct rules *rules, const target_list *targets,
	       struct wants *wants, struct drop *drop);
void drop_release(struct drop *drop);
