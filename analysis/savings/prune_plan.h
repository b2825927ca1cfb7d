// Which entries `prune` would keep, and what that would save. docs/maintainers/pruning.md states
// the rule.
#pragma once

#include "analysis/savings/advice.h"
#include "analysis/verdict/check.h"

struct prune_request {
	const question_list *gpus; // to keep; may be empty
	struct driver driver;
	target_list dropped;
	bool compresses;
	bool estimates_compression; // which decodes a sample
};

enum sparing {
	SPARED_NOT,
	SPARED_NVIDIAS,
	SPARED_SIGNED,
	SPARED_UNLINKED, // an object or a static library
	SPARED_PACKAGED, // in something other than a wheel
	SPARED_FORM,	 // its code is in no container that could shrink
	// These are found only when it is to be written.
	SPARED_LAYOUT,
	SPARED_LINKED_TO,
};

bool model_can_be_pruned(const struct model *model);

enum entry_fate { ENTRY_KEPT, ENTRY_DROPPED, ENTRY_COMPRESSED };

struct file_plan {
	const struct host_file *file;
	enum sparing sparing;
	uint8_t *fates; // an enum entry_fate for each entry
	struct pruning mark;
	struct cost saving; // by dropping alone
	size_t dropped, compressed;
	size_t nvidias_containers; // that would have changed
};

struct prune_plan {
	VECTOR(struct file_plan) files; // as the model's
	// The first GPU to keep that the original does not serve. Nothing is planned then.
	const struct gpu *refused;
	enum verdict refused_verdict;
	bool refuses_zstd, loses_all;
	struct drop drop; // if there are targets to drop
	struct saving by_compression;
	uint64_t size, saved; // as it is shipped; the second is an estimate
	bool is_packed;
};

#define AUTO_PRUNE_PLAN AUTO(prune_plan_release) struct prune_plan

// It must not outlive the baseline's model, or the request.
void prune_plan_make(const struct baseline *baseline, const struct prune_request *request,
		     struct prune_plan *plan);
void prune_plan_release(struct prune_plan *plan);

static inline bool prune_plan_is_refused(const struct prune_plan *plan)
{
	return plan->refused || plan->refuses_zstd || plan->loses_all;
}

static inline bool file_plan_changes(const struct file_plan *plan)
{
	return !plan->sparing && plan->dropped + plan->compressed;
}
