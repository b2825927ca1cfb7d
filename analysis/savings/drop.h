// What leaving some targets out would save, and which GPUs it would lose.
#pragma once

#include "analysis/compare/support.h"
#include "analysis/size/cost.h"

// A GPU that keeps loading, but another image. Where containers differ, most of them decide.
struct fallback {
	uint32_t sm;
	struct target before, after;
};

struct drop {
	const target_list *targets;
	target_list absent; // those of them that the build does not have
	struct cost saving; // of their entries, headers included
	struct gpu_changes gpus;
	VECTOR(struct fallback) fallbacks;
	// GPUs that the targets are for, but that cannot load the build.
	VECTOR(uint32_t) already_failing;
};

// The GPUs change as diff would say of the build without those targets.
void drop_make(const struct model *model, const struct rules *rules, const target_list *targets,
	       struct wants *wants, struct drop *drop);
void drop_release(struct drop *drop);
