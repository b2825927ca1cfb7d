#include "analysis/savings/trim.h"

// A target with less of the device code than one part in so many was put there for the sake of a
// few sources, as sm_89 is for FP8.
#define SLIVER_RATIO 200

struct candidate {
	struct target target;
	uint64_t stored, saving;
	bool must_stay, is_dropped;
};

struct search {
	const struct baseline *baseline;
	VECTOR(struct candidate) candidates;
	uint64_t stored;  // of all entries
	uint64_t setback; // by those that are dropped
};

// NULL for what is not offered: `a` and `f` targets may hold other kernels.
static struct candidate *candidate_for(struct search *search, struct target target)
{
	if (target.suffix || (target.kind != KIND_CUBIN && target.kind != KIND_PTX) ||
	    !architecture_of(target.sm))
		return NULL;
	vector_each (candidate, &search->candidates)
		if (target_equal(candidate->target, target))
			return candidate;
	return vector_add(&search->candidates, (struct candidate){.target = target})
		       ? vector_last(&search->candidates)
		       : NULL;
}

static void keep(struct search *search, struct target target)
{
	struct candidate *candidate = candidate_for(search, target);
	if (candidate)
		candidate->must_stay = true;
}

// Returns what compression saves in the file.
static uint64_t add_candidates(struct search *search, const struct host_file *file,
			       const struct shrinkage *shrinkage, bool is_weighed)
{
	uint64_t all_shrunk = 0;
	vector_each (container, &file->containers) {
		struct target newest_ptx = {0};
		entries_each (entry, file, container) {
			struct candidate *candidate = candidate_for(search, entry->target);
			uint64_t shipped =
				cost_shipped(entry_cost(file, entry, is_weighed), is_weighed);
			uint64_t shrunk = shrinkage && entry_can_be_repacked(file, entry)
						  ? (uint64_t)((double)shipped *
							       shrinkage->saved_share[entry->codec])
						  : 0;
			all_shrunk += shrunk;
			search->stored += entry->stored_bytes;
			// Nor may one that is not offered stand in for its plain twin.
			if (!candidate) {
				keep(search,
				     (struct target){entry->target.sm, entry->target.kind, 0});
				continue;
			}
			candidate->stored += entry->stored_bytes;
			candidate->saving += shipped - shrunk;
			if (entry->target.kind == KIND_PTX && entry->target.sm > newest_ptx.sm)
				newest_ptx = entry->target;
		}
		keep(search, newest_ptx); // for GPUs to come
	}
	return all_shrunk;
}

static void list_dropped(const struct search *search, target_list *targets)
{
	vector_each (candidate, &search->candidates)
		if (candidate->is_dropped)
			target_list_add(targets, candidate->target);
}

// The one that sets GPUs back the least for each byte; NULL if none can go.
static struct candidate *cheapest(struct search *search)
{
	struct candidate *best = NULL;
	double best_price = 0;
	double so_far = (double)search->setback;
	vector_each (candidate, &search->candidates) {
		AUTO_FREE target_list targets = {0};
		AUTO(drop_release) struct drop drop = {0};
		if (candidate->must_stay || candidate->is_dropped ||
		    candidate->stored < search->stored / SLIVER_RATIO)
			continue;
		list_dropped(search, &targets);
		target_list_add(&targets, candidate->target);
		drop_make(search->baseline, &targets, &drop);
		double price = ((double)drop.setback - so_far) / ((double)candidate->saving + 1);
		candidate->must_stay = !drop_is_harmless(&drop);
		if (!candidate->must_stay && (!best || price < best_price)) {
			best = candidate;
			best_price = price;
			search->setback = drop.setback;
		}
	}
	return best;
}

void trim_make(const struct baseline *baseline, uint64_t limit, const struct shrinkage *shrinkage,
	       struct trim *trim)
{
	const struct model *model = baseline->requirements.model;
	struct search search = {.baseline = baseline};
	AUTO_FREE VECTOR(struct candidate *) chosen = {0};
	bool is_weighed = model_is_weighed(model);
	uint64_t size = is_weighed ? model_package_bytes(model) : 0;
	uint64_t shrunk = 0;
	vector_each (file, &model->files) {
		size += is_weighed ? 0 : file->size;
		shrunk += add_candidates(&search, file, shrinkage, is_weighed);
	}
	*trim = (struct trim){limit, size, size - MIN(size, shrunk), .compresses = shrunk > 0};
	// The search is made once the verdict on the build as it is has all its facts.
	while (!trim_is_enough(trim) && model_is_complete(model) &&
	       !wants_any(baseline->wants, model)) {
		struct candidate *next = cheapest(&search);
		if (!next || !vector_add(&chosen, next))
			break;
		next->is_dropped = true;
		trim->reached -= MIN(trim->reached, next->saving);
	}
	// A large one that came late can make an earlier one needless.
	for (size_t i = chosen.count; i--;) {
		struct candidate *candidate = chosen.items[i];
		candidate->is_dropped = trim->reached + candidate->saving > limit;
		trim->reached += candidate->is_dropped ? 0 : candidate->saving;
	}
	list_dropped(&search, &trim->targets);
	free(search.candidates.items);
}
