// From jit's findings to its answer.
#include "cmd/jit.h"
#include "scan/probe.h"

struct image_choice jit_prediction(const struct jit *jit, const struct trial *trial)
{
	return image_choose(trial->file, trial->container, &jit->platform);
}

const char *jit_prediction_name(enum outcome outcome)
{
	static const char *const names[] = {[OUTCOME_NATIVE] = "native",
					    [OUTCOME_JIT] = "jit",
					    [OUTCOME_DOUBTFUL] = "uncertain",
					    [OUTCOME_BLOCKED] = "driver_too_old",
					    [OUTCOME_MISSING] = "no_image"};
	return names[outcome];
}

enum agreement jit_agreement(const struct jit *jit, const struct trial *trial)
{
	const struct trial_result *result = &trial->result;
	bool has_loaded = trial_result_is_success(result);
	bool was_refused = result->error && result->cause != CAUSE_NO_MEMORY;
	if (!jit->options.containers || !(has_loaded || was_refused))
		return NOT_COMPARED;
	enum outcome outcome = jit_prediction(jit, trial).outcome;
	if (outcome == OUTCOME_DOUBTFUL)
		return NOT_COMPARED;
	return has_loaded == (outcome <= OUTCOME_JIT) ? AGREES : DISAGREES;
}

bool jit_outruns_drivers(const struct jit *jit)
{
	unsigned ceiling = platform_ceiling(&jit->platform);
	return jit->options.ptxas && ceiling && jit->totals.cuda_needed > ceiling;
}

static bool is_unjudged(const struct trial_result *result)
{
	return result->status == TRIAL_PENDING || result->cause == CAUSE_UNFIT_PTXAS ||
	       result->cause == CAUSE_NO_MEMORY || result->cause == CAUSE_UNREADABLE;
}

static void count_trial(struct jit *jit, const struct trial *trial)
{
	struct jit_totals *totals = &jit->totals;
	const struct trial_result *result = &trial->result;
	enum agreement agreement = jit_agreement(jit, trial);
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

	struct image_choice choice = jit_prediction(jit, trial);
	bool is_used = trial->entry && trial->entry == choice.entry &&
		       kind_is_ptx_text(trial->entry->target.kind);
	if (is_used && trial_result_is_success(result))
		totals->cuda_needed = MAX(totals->cuda_needed, choice.need.cuda);
	if (trial->is_duplicate)
		return;
	totals->bytes += trial->bytes;
	totals->seconds += result->seconds;
	totals->startup_seconds += is_used ? result->seconds : 0;
}

// Loading modules without kernels shows nothing of a file that has some.
static bool misses_all_kernels(struct jit *jit, const struct jit_file *file)
{
	AUTO_FREE index_list tried = {0};
	vector_each (trial, file)
		if (trial->result.status != TRIAL_SKIPPED)
			vector_add(&tried, trial_container_number(trial) - 1);
	return !probe_any_has_kernel(&jit->inventory, file->file, &tried) &&
	       probe_file_has_kernel(&jit->inventory, file->file);
}

static enum gap gap_of(struct jit *jit, const struct jit_file *file)
{
	bool is_for_others = true;
	vector_each (trial, file) {
		enum cause cause = trial->result.cause;
		if (trial->result.status != TRIAL_SKIPPED)
			return misses_all_kernels(jit, file) ? GAP_NO_KERNELS : GAP_NONE;
		is_for_others &= cause == CAUSE_OTHER_GPU || cause == CAUSE_NO_IMAGE;
	}
	if (!file->count)
		return GAP_NO_PTX;
	return is_for_others ? GAP_OTHER_GPU : GAP_ALL_SKIPPED;
}

static enum status answer_of(const struct jit *jit)
{
	const struct jit_totals *totals = &jit->totals;
	bool is_sample_empty = totals->by_status[TRIAL_UNSAMPLED] && !totals->successes;
	bool is_in_doubt = jit->pool.stop || totals->unjudged || is_sample_empty;
	if (totals->failures || totals->probe_failures || jit_outruns_drivers(jit))
		return STATUS_NO;
	vector_each (file, &jit->inventory.files)
		is_in_doubt |= file->problems.count > 0;
	vector_each (file, &jit->files)
		is_in_doubt |= file->gap == GAP_ALL_SKIPPED;
	if (is_in_doubt)
		return STATUS_CANNOT_TELL;
	if (!totals->successes)
		return STATUS_NO;
	// One file's success says nothing of another that had nothing to try.
	return totals->gaps ? STATUS_CANNOT_TELL : STATUS_YES;
}

void jit_judge(struct jit *jit)
{
	struct jit_totals *totals = &jit->totals;
	vector_each (trial, &jit->trials.all)
		count_trial(jit, trial);
	vector_each (probe, &jit->trials.probes) {
		totals->probe_failures += trial_result_is_failure(&probe->result);
		totals->unjudged += is_unjudged(&probe->result);
	}
	vector_each (file, &jit->files) {
		file->gap = gap_of(jit, file);
		totals->gaps += file->gap != GAP_NONE;
	}
	jit->answer = answer_of(jit);
}
