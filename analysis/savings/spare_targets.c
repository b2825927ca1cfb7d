#include "analysis/savings/spare_targets.h"

#include "analysis/verdict/images.h"
#include "model/coverage.h"

bool target_may_be_spare(struct target target)
{
	return !target.suffix && (target.kind == KIND_CUBIN || target.kind == KIND_PTX) &&
	       architecture_of(target.sm);
}

// One bit for each GPU of the table that the target serves.
static uint64_t gpus_served(struct target target)
{
	struct architectures all = all_architectures();
	uint64_t gpus = 0;
	for (size_t i = 0; i < all.count; i++)
		gpus |= (uint64_t)(target_fit(target, all.items[i].sm) == FIT_YES) << i;
	return gpus;
}

struct candidates {
	target_list targets; // the plain ones
	uint64_t *serves;    // by target
	bool *is_dropped;
};

static void candidates_release(struct candidates *candidates)
{
	free(candidates->targets.items);
	free(candidates->serves);
	free(candidates->is_dropped);
}

static bool does_without(const struct candidates *candidates, struct entry_span entries)
{
	uint64_t native = 0;
	uint64_t served = 0;
	uint64_t had_native = 0;
	uint64_t had_served = 0;
	uint32_t newest_ptx = 0;
	uint32_t had_ptx = 0;
	vector_each (entry, &entries) {
		size_t index = target_list_find(&candidates->targets, entry->target);
		if (index == NOT_FOUND)
			continue;
		bool is_dropped = candidates->is_dropped[index];
		*(is_dropped ? &had_served : &served) |= candidates->serves[index];
		if (entry->target.kind == KIND_CUBIN)
			*(is_dropped ? &had_native : &native) |= candidates->serves[index];
		else if (is_dropped)
			had_ptx = MAX(had_ptx, entry->target.sm);
		else
			newest_ptx = MAX(newest_ptx, entry->target.sm);
	}
	return !(had_native & ~native) && !(had_served & ~served) && had_ptx <= newest_ptx;
}

static bool all_do_without(const struct model *model, const struct candidates *candidates)
{
	vector_each (file, &model->files)
		vector_each (container, &file->containers)
			if (!does_without(candidates, container_entries(file, container)))
				return false;
	return true;
}

// One that few sources are built for was put there for their sake, as sm_89 is for FP8.
static bool is_sliver(const struct coverage *coverage, struct target target)
{
	const struct target_coverage *row = coverage_find(coverage, target);
	return !row || row->stored_bytes < coverage->stored_bytes / 100;
}

void spare_targets_find(const struct model *model, target_list *spare)
{
	AUTO(candidates_release) struct candidates candidates = {0};
	AUTO_COVERAGE coverage = {0};
	if (!model_is_complete(model))
		return;
	vector_each (file, &model->files) {
		coverage_add(&coverage, file, NULL);
		vector_each (entry, &file->entries)
			if (target_may_be_spare(entry->target))
				target_list_add(&candidates.targets, entry->target);
	}
	size_t count = candidates.targets.count;
	candidates.serves = memory_array(count, sizeof(uint64_t));
	candidates.is_dropped = memory_array(count, sizeof(bool));
	if (!candidates.serves || !candidates.is_dropped)
		return;
	for (size_t i = 0; i < count; i++)
		candidates.serves[i] = gpus_served(candidates.targets.items[i]);
	// From the end: PTX before cubins, and the newer before the older that stands in for it.
	for (size_t i = count; i--;) {
		if (is_sliver(&coverage, candidates.targets.items[i]))
			continue;
		candidates.is_dropped[i] = true;
		candidates.is_dropped[i] = all_do_without(model, &candidates);
		if (candidates.is_dropped[i])
			target_list_add(spare, candidates.targets.items[i]);
	}
}
