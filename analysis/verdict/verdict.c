#include "analysis/verdict/verdict.h"

#include "analysis/verdict/file_verdict.h"

static enum driver_fault driver_fault_of(const struct platform *platform)
{
	const struct architecture *architecture = architecture_of(platform->sm);
	unsigned cuda = platform->driver.cuda;
	// Jetson drivers are numbered in their own way.
	if (!cuda || architecture_is_tegra(platform->sm))
		return DRIVER_FITS;
	if (architecture && architecture->last_driver && cuda > architecture->last_driver)
		return DRIVER_DROPPED_GPU;
	// A GPU beyond the table is no older than the table's last.
	if (platform->sm > vector_last(&all_architectures)->sm)
		architecture = vector_last(&all_architectures);
	return architecture && cuda < architecture->first_toolkit ? DRIVER_PREDATES_GPU
								  : DRIVER_FITS;
}

// A program takes the file that is named for its GPU, or for the nearest before it.
static bool is_named_for(const struct set_place *place, uint32_t sm)
{
	return place->reason == REASON_NAMED_FOR_GPU && place->number / 10 == sm / 10 &&
	       place->number <= sm;
}

struct set_verdict {
	enum verdict best;
	uint32_t nearest; // the highest number that is named for this GPU, or 0
};

static void pass_over(struct answer *answer, struct file_verdict *result, enum reason reason)
{
	result->counts = false;
	if (!verdict_is_yes(result->verdict))
		vector_add(&answer->exceptions, (struct exception){result->needs, reason, 0});
}

// A variant is as good as its worst file, and a set as its best variant.
static void weigh_sets(const struct answer *answer, enum set_kind kind, enum verdict *variants,
		       struct set_verdict *sets)
{
	vector_each (result, &answer->files) {
		const struct set_place *place = &result->needs->sets[kind];
		if (place->set && result->counts)
			variants[place->variant] = MAX(variants[place->variant], result->verdict);
		sets[place->set] = (struct set_verdict){VERDICT_NONE, 0};
	}
	vector_each (result, &answer->files) {
		const struct set_place *place = &result->needs->sets[kind];
		struct set_verdict *set = &sets[place->set];
		if (!place->set || !result->counts)
			continue;
		set->best = MIN(set->best, variants[place->variant]);
		if (is_named_for(place, answer->platform.sm))
			set->nearest = MAX(set->nearest, place->number);
	}
}

static void choose_in_sets(const struct requirements *requirements, enum set_kind kind,
			   struct answer *answer)
{
	AUTO_FREE enum verdict *variants = memory_array(requirements->variants, sizeof(*variants));
	AUTO_FREE struct set_verdict *sets = memory_array(requirements->sets + 1, sizeof(*sets));
	if (!variants || !sets)
		return;
	weigh_sets(answer, kind, variants, sets);
	vector_each (result, &answer->files) {
		const struct set_place *place = &result->needs->sets[kind];
		const struct set_verdict *set = &sets[place->set];
		if (kind == SET_BY_CUDA && place->set)
			result->is_working_copy =
				result->counts && verdict_is_yes(variants[place->variant]);
		if (!place->set || !result->counts || result->needs->file->problems.count ||
		    result->is_pruned_away || variants[place->variant] <= set->best ||
		    set->best > VERDICT_UNCERTAIN)
			continue;
		if (kind == SET_BY_CUDA) {
			result->has_working_copy =
				verdict_is_yes(set->best) && result->verdict > VERDICT_UNCERTAIN;
			result->has_native_copy = set->best == VERDICT_NATIVE;
		} else if (!set->nearest || place->number != set->nearest) {
			pass_over(answer, result, place->reason);
		}
	}
}

static bool is_main(const struct file_verdict *result)
{
	return result->counts && role_of(result->needs->reason) == ROLE_MAIN;
}

// What a file does to its build. One rule a branch, in the order of docs/maintainers/rules.md.
static enum verdict effect_of(const struct answer *answer, const struct requirements *requirements,
			      const struct file_verdict *result, bool main_serves)
{
	const struct file_requirements *needs = result->needs;
	if (result->is_pruned_away)
		return result->verdict;
	if (result->has_working_copy ||
	    (needs->file->may_not_load && result->verdict > VERDICT_UNCERTAIN))
		return VERDICT_UNCERTAIN;
	if (result->verdict != VERDICT_NONE)
		return result->verdict;
	if (!result->counts || !main_serves || needs->reason == REASON_ALONE)
		return VERDICT_NONE;
	// A file that is named for this very GPU will be loaded.
	if (is_named_for(&needs->sets[SET_BY_GPU], answer->platform.sm))
		return VERDICT_PARTIAL;
	if (needs->linked_by &&
	    answer->files.items[needs->linked_by - requirements->files.items].verdict !=
		    VERDICT_NONE)
		return VERDICT_PARTIAL;
	return VERDICT_UNCERTAIN;
}

static unsigned oldest_driver(uint32_t sm, enum verdict verdict, unsigned code_needs)
{
	const struct architecture *architecture = architecture_of(sm);
	return verdict == VERDICT_NONE
		       ? 0
		       : MAX(code_needs, architecture ? architecture->first_toolkit : 0);
}

static bool is_more_decisive(const struct file_verdict *a, const struct file_verdict *b)
{
	if (a->counts != b->counts)
		return a->counts;
	return a->effect != b->effect ? a->effect > b->effect : is_main(a) && !is_main(b);
}

static struct build_verdict judge_build(struct answer *answer,
					const struct requirements *requirements,
					const struct build *build)
{
	const struct file_verdict *decisive = NULL;
	bool main_serves = build->main_code == MAIN_WITHOUT_KERNELS;
	unsigned code_needs = 0;
	vector_each (index, &build->files) {
		const struct file_verdict *result = &answer->files.items[*index];
		// Main code that was passed over has left its place to another of its set.
		main_serves |= role_of(result->needs->reason) == ROLE_MAIN &&
			       (result->verdict != VERDICT_NONE || result->has_working_copy ||
				!result->counts);
	}
	vector_each (index, &build->files) {
		struct file_verdict *result = &answer->files.items[*index];
		result->effect = effect_of(answer, requirements, result, main_serves);
		code_needs = MAX(code_needs, result->counts ? result->need.cuda : 0);
		if (result->has_kernels && (!decisive || is_more_decisive(result, decisive)))
			decisive = result;
	}
	if (!decisive)
		return (struct build_verdict){0};
	return (struct build_verdict){
		decisive->effect, true, decisive->counts, decisive,
		oldest_driver(answer->platform.sm, decisive->effect, code_needs)};
}

// What an excused or failing file lacks inside is no news.
static void drop_needless_exceptions(const struct requirements *requirements, struct answer *answer)
{
	size_t kept = 0;
	vector_each (exception, &answer->exceptions) {
		const struct file_verdict *result =
			&answer->files.items[exception->needs - requirements->files.items];
		if (!exception->containers || (result->verdict != VERDICT_NONE &&
					       (result->counts || verdict_is_yes(result->verdict))))
			answer->exceptions.items[kept++] = *exception;
	}
	answer->exceptions.count = kept;
}

// Code that pruning took away may be any that the GPU needed. But where the file never served a GPU
// that it was pruned for, its build did without it.
static bool is_excused(const struct requirements *requirements, const struct answer *answer,
		       const struct file_verdict *result)
{
	const struct file_requirements *needs = result->needs;
	if (host_file_has_errors(needs->file))
		return false;
	if (!result->is_pruned_away || needs->reason == REASON_OPTIONAL_BY_USER)
		return file_is_excused(needs);
	return !pruning_excludes(&needs->file->pruning, answer->platform.sm) &&
	       requirements->files.count > 1 && !requirements->rules.strict;
}

void answer_make(const struct requirements *requirements, struct platform platform,
		 struct wants *wants, struct answer *answer)
{
	*answer = (struct answer){.platform = platform_settled(platform)};
	answer->driver_fault = driver_fault_of(&answer->platform);
	wants->toolkits = true;
	vector_each (needs, &requirements->files) {
		if (!vector_add(&answer->files, (struct file_verdict){0}))
			return;
		struct file_verdict *result = vector_last(&answer->files);
		requirements_prefetch(requirements, needs);
		file_verdict_make(needs, wants, answer, result);
		result->counts = result->has_kernels;
		if (result->counts && is_excused(requirements, answer, result))
			pass_over(answer, result,
				  file_is_excused(needs) ? needs->reason : REASON_OPTIONAL_BY_USER);
	}
	for (enum set_kind kind = 0; kind < SET_KINDS && requirements->sets; kind++)
		choose_in_sets(requirements, kind, answer);
	vector_each (build, &requirements->builds)
		vector_add(&answer->builds, judge_build(answer, requirements, build));
	drop_needless_exceptions(requirements, answer);

	vector_each (result, &answer->files) {
		if (!result->counts)
			continue;
		answer->counted++;
		answer->verdict = MAX(answer->verdict, result->effect);
		answer->code_needs = MAX(answer->code_needs, result->need.cuda);
		answer->cubins_need = MAX(answer->cubins_need, result->loaded.need.cuda);
	}
	answer->oldest_driver =
		oldest_driver(answer->platform.sm, answer->verdict, answer->code_needs);
}

void answer_release(struct answer *answer)
{
	vector_each (result, &answer->files)
		free(result->lacking.items);
	free(answer->files.items);
	free(answer->builds.items);
	free(answer->exceptions.items);
	*answer = (struct answer){0};
}
