#include "analysis/savings/size_limit.h"

#include "analysis/compare/support.h"
#include "analysis/savings/spare_targets.h"
#include "analysis/size/cost.h"
#include "analysis/verdict/file_verdict.h"

#define UNBEARABLE UINT64_MAX

struct candidate {
	struct target target;
	uint64_t saving;
	bool must_stay, is_dropped;
};

struct search {
	struct requirements requirements;
	struct wants *wants;
	VECTOR(struct candidate) candidates;
	VECTOR(struct candidate *) dropped; // in the order of choosing
};

static void search_release(struct search *search)
{
	requirements_release(&search->requirements);
	free(search->candidates.items);
	free(search->dropped.items);
}

// NULL for what is not offered: `a` and `f` targets may hold other kernels.
static struct candidate *candidate_for(struct search *search, struct target target)
{
	if (!target_may_be_spare(target))
		return NULL;
	vector_each (candidate, &search->candidates)
		if (target_equal(candidate->target, target))
			return candidate;
	return vector_add(&search->candidates, (struct candidate){.target = target})
		       ? vector_last(&search->candidates)
		       : NULL;
}

static void add_candidates(struct search *search, const struct host_file *file, bool is_weighed)
{
	vector_each (container, &file->containers) {
		struct entry_span entries = container_entries(file, container);
		struct target newest_ptx = {0};
		vector_each (entry, &entries) {
			struct candidate *candidate = candidate_for(search, entry->target);
			if (!candidate)
				continue;
			candidate->saving +=
				cost_shipped(entry_cost(file, entry, is_weighed), is_weighed);
			if (entry->target.kind == KIND_PTX && entry->target.sm > newest_ptx.sm)
				newest_ptx = entry->target;
		}
		struct candidate *for_later_gpus = candidate_for(search, newest_ptx);
		if (for_later_gpus)
			for_later_gpus->must_stay = true;
	}
}

// How far back the containers fall on one GPU, summed.
static uint64_t harm_on(const struct search *search, uint32_t sm, const target_list *dropped)
{
	struct platform with = platform_settled((struct platform){.sm = sm});
	struct platform without = with;
	uint64_t harm = 0;
	without.without = dropped;
	vector_each (needs, &search->requirements.files)
		vector_each (row, &needs->rows) {
			if (row->is_link_input)
				continue;
			struct image_choice old =
				requirement_outcome(needs, row, &with, search->wants);
			struct image_choice new =
				requirement_outcome(needs, row, &without, search->wants);
			if (old.outcome >= OUTCOME_BLOCKED)
				continue;
			if (new.outcome > old.outcome)
				return UNBEARABLE;
			if (old.entry && new.entry && old.entry->target.sm > new.entry->target.sm)
				harm += (old.entry->target.sm - new.entry->target.sm) *
					(uint64_t)row->containers.count;
		}
	return harm;
}

static void list_dropped(const struct search *search, target_list *targets)
{
	vector_each (candidate, &search->candidates)
		if (candidate->is_dropped)
			target_list_add(targets, candidate->target);
}

static uint64_t harm_without(const struct search *search, struct target target)
{
	struct architectures all = all_architectures();
	AUTO_FREE target_list dropped = {0};
	uint64_t harm = 0;
	list_dropped(search, &dropped);
	target_list_add(&dropped, target);
	vector_each (architecture, &all) {
		if (!has_machine_for(search->requirements.model, architecture->sm))
			continue;
		uint64_t more = harm_on(search, architecture->sm, &dropped);
		if (more == UNBEARABLE)
			return UNBEARABLE;
		harm += more;
	}
	return harm;
}

// The one that adds the least harm for each byte; NULL if none can go. Updates `harm`.
static struct candidate *cheapest(struct search *search, uint64_t least_saving, uint64_t *harm)
{
	struct candidate *best = NULL;
	double best_price = 0;
	double harm_so_far = (double)*harm;
	vector_each (candidate, &search->candidates) {
		if (candidate->must_stay || candidate->is_dropped ||
		    candidate->saving <= least_saving)
			continue;
		uint64_t total = harm_without(search, candidate->target);
		double price = ((double)total - harm_so_far) / (double)candidate->saving;
		candidate->must_stay = total == UNBEARABLE;
		if (!candidate->must_stay && (!best || price < best_price)) {
			best = candidate;
			best_price = price;
			*harm = total;
		}
	}
	return best;
}

void size_limit_meet(const struct model *model, const struct rules *rules, uint64_t bytes,
		     struct wants *wants, struct size_limit *limit)
{
	AUTO(search_release) struct search search = {.wants = wants};
	bool is_weighed = model_is_weighed(model);
	uint64_t size = is_weighed ? model_package_bytes(model) : 0;
	uint64_t harm = 0;
	vector_each (file, &model->files) {
		size += is_weighed ? 0 : file->size;
		add_candidates(&search, file, is_weighed);
	}
	*limit = (struct size_limit){.bytes = bytes, .now = size, .reached = size};
	requirements_make(model, rules, wants, &search.requirements);
	if (!model_is_complete(model) || !model->knows_builds)
		return;

	while (!size_limit_is_met(limit)) {
		// A sliver was put there for the sake of a few sources, as sm_89 is for FP8.
		struct candidate *next = cheapest(&search, size / 200, &harm);
		if (!next || !vector_add(&search.dropped, next))
			break;
		next->is_dropped = true;
		limit->reached -= MIN(limit->reached, next->saving);
	}
	// A large one that came late can make an earlier one needless.
	for (size_t i = search.dropped.count; i--;) {
		struct candidate *candidate = search.dropped.items[i];
		candidate->is_dropped = limit->reached + candidate->saving > bytes;
		limit->reached += candidate->is_dropped ? 0 : candidate->saving;
	}
	list_dropped(&search, &limit->targets);
}
