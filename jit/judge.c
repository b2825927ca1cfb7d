// From jit's findings to its answer.
#include "jit/jit.h"

static enum agreement agreement_of(const struct jit *jit, const struct trial *trial)
{
	const struct trial_result *result = &trial->result;
	bool has_loaded = trial_result_is_success(result);
	bool awaits_link = result->status == TRIAL_SKIPPED && result->cause == CAUSE_UNRESOLVED;
	bool was_refused =
		result->error && !cause_says_nothing_of_code(result->cause) && !awaits_link;
	if (!jit->options.containers || !(has_loaded || was_refused))
		return NOT_COMPARED;
	enum outcome outcome = trial->prediction.outcome;
	if (outcome == OUTCOME_DOUBTFUL)
		return NOT_COMPARED;
	return has_loaded == (outcome <= OUTCOME_JIT) ? AGREES : DISAGREES;
}

static bool is_unjudged(const struct trial_result *result)
{
	return result->status == TRIAL_PENDING || cause_says_nothing_of_code(result->cause);
}

static void count_trial(struct jit *jit, struct trial *trial)
{
	struct jit_totals *totals = &jit->totals;
	const struct trial_result *result = &trial->result;
	enum agreement agreement = trial->agreement = agreement_of(jit, trial);
	totals->by_status[result->status]++;
	totals->successes += trial_result_is_success(result);
	totals->failures += trial_result_is_failure(result);
	totals->unjudged += is_unjudged(result);
	totals->compared += agreement != NOT_COMPARED;
	totals->disagreements += agreement == DISAGREES;
	totals->kernels += trial_result_is_success(result) ? result->kernels : 0;
	totals->unsampled_bytes += result->status == TRIAL_UNSAMPLED ? trial->bytes : 0;
	if (!result->was_tried)
		return;

	struct image_choice choice = trial->prediction;
	bool is_used = trial_is_predicted_to_link(trial) ||
		       (trial->entry && trial->entry == choice.entry &&
			kind_is_ptx_text(trial->entry->target.kind));
	if (is_used && trial_result_is_success(result))
		totals->cuda_needed = MAX(totals->cuda_needed, choice.need.cuda);
	if (trial->is_duplicate)
		return;
	totals->bytes += trial->bytes;
	totals->seconds += result->seconds;
	totals->startup_seconds += is_used ? result->seconds : 0;
}

// Loading modules without kernels shows nothing of a file that has some.
static bool misses_all_kernels(const struct jit_file *file, struct wants *wants)
{
	AUTO_FREE index_list tried = {0};
	vector_each (trial, file)
		if (trial->result.status != TRIAL_SKIPPED)
			vector_add(&tried, trial_container_number(trial) - 1);
	if (count_with_kernels(wants, file->file, &tried, 1))
		return false;
	AUTO_FREE index_list all = {0};
	for (size_t i = 0; i < file->file->containers.count; i++)
		vector_add(&all, i);
	return count_with_kernels(wants, file->file, &all, 1);
}

static enum untried untried_of(const struct jit_file *file, struct wants *wants)
{
	bool is_for_others = true;
	vector_each (trial, file) {
		enum cause cause = trial->result.cause;
		if (trial->result.status != TRIAL_SKIPPED)
			return misses_all_kernels(file, wants) ? UNTRIED_NO_KERNELS : TRIED;
		is_for_others &= cause == CAUSE_OTHER_GPU || cause == CAUSE_NO_IMAGE ||
				 cause == CAUSE_INPUT_WITHOUT_IMAGE;
	}
	if (!file->count)
		return UNTRIED_NO_PTX;
	return is_for_others ? UNTRIED_OTHER_GPU : UNTRIED_ALL_SKIPPED;
}

static enum conclusion conclude(const struct jit *jit)
{
	const struct jit_totals *totals = &jit->totals;
	bool is_sample_empty = totals->by_status[TRIAL_UNSAMPLED] && !totals->successes;
	bool is_in_doubt = jit->pool.stop || totals->unjudged || is_sample_empty;
	if (totals->failures || totals->probe_failures || jit->outruns_drivers)
		return CONCLUSION_NO;
	is_in_doubt |= !model_is_complete(jit->model);
	vector_each (file, &jit->files)
		is_in_doubt |= file->untried == UNTRIED_ALL_SKIPPED;
	if (is_in_doubt)
		return CONCLUSION_CANNOT_TELL;
	if (!totals->successes)
		return CONCLUSION_NO;
	// One file's success says nothing of another that had nothing to try.
	return totals->untried_files ? CONCLUSION_CANNOT_TELL : CONCLUSION_YES;
}

void jit_judge(void *context, struct wants *wants)
{
	struct jit *jit = context;
	struct jit_totals *totals = &jit->totals;
	*totals = (struct jit_totals){0};
	vector_each (trial, &jit->trials.all)
		count_trial(jit, trial);
	vector_each (probe, &jit->trials.probes) {
		totals->probe_failures += trial_result_is_failure(&probe->result);
		totals->unjudged += is_unjudged(&probe->result);
	}
	vector_each (file, &jit->files) {
		file->untried = file->is_excused ? TRIED : untried_of(file, wants);
		totals->untried_files += file->untried != TRIED;
	}
	jit->last_driver = platform_ceiling(&jit->platform);
	jit->outruns_drivers = jit_is_offline(&jit->options) && jit->last_driver &&
			       totals->cuda_needed > jit->last_driver;
	jit->conclusion = conclude(jit);
}
