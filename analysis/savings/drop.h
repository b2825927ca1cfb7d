// "What if these targets went?": what that would save, and what the verdict would lose. Advice,
// --drop and --under all ask here.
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
	struct cost saving;
	struct gpu_changes gpus;
	VECTOR(struct fallback) fallbacks;
	uint64_t setback; // how far back the containers fall, in SM numbers, summed over the GPUs
	bool worsens;	  // on some GPU, a container loses its cubin or its last image
	// GPUs that the targets are for, but that cannot load the build.
	VECTOR(uint32_t) already_failing;
};

// The build as it is.
struct baseline {
	struct requirements requirements;
	struct support support;
	struct pairing pairing; // with itself
	struct wants *wants;
};

#define AUTO_BASELINE AUTO(baseline_release) struct baseline

void baseline_make(const struct model *model, const struct rules *rules, struct wants *wants,
		   struct baseline *baseline);
void baseline_release(struct baseline *baseline);

// Of their entries, headers included.
struct cost targets_cost(const struct model *model, const target_list *targets);

// The GPUs change as diff would say of the build without those targets.
void drop_make(const struct baseline *baseline, const target_list *targets, struct drop *drop);
void drop_release(struct drop *drop);

static inline bool drop_is_harmless(const struct drop *drop)
{
	return !drop->worsens && !drop->gpus.of[GPU_LOST].count &&
	       !drop->gpus.of[GPU_NOW_JIT].count;
}
