#include "analysis/verdict/file_verdict.h"

#include "base/text.h"

static size_t count_link_candidates(const struct file_requirements *needs)
{
	size_t count = 0;
	vector_each (row, &needs->rows)
		if (container_may_be_linked(needs->file, requirement_container(needs, row)))
			count += row->containers.count;
	return count;
}

enum fit requirement_is_linked(const struct file_requirements *needs, const struct requirement *row,
			       struct wants *wants)
{
	const struct container *container = requirement_container(needs, row);
	if (!needs->linked_targets.count || !container_may_be_linked(needs->file, container))
		return FIT_NO;
	if (container->is_linked != FACT_UNKNOWN)
		return container->is_linked == FACT_YES ? FIT_YES : FIT_NO;
	if (host_file_is_saved(needs->file))
		return count_link_candidates(needs) == 1 ? FIT_YES : FIT_DOUBTFUL;
	want(wants, needs->file, WANT_LINKS, 0);
	return FIT_YES;
}

// The driver compiles each input that has no cubin, and links again. One that fits nothing, even
// without a kernel, ends that.
static struct image_choice relink(const struct file_requirements *needs,
				  const struct platform *platform)
{
	struct image_choice worst = {.outcome = OUTCOME_MISSING};
	vector_each (row, &needs->rows) {
		if (!row->is_link_input)
			continue;
		struct image_choice choice =
			image_choose(needs->file, requirement_container(needs, row), platform);
		if (!choice.entry)
			return choice;
		if (!worst.entry || choice.outcome > worst.outcome ||
		    (choice.outcome == worst.outcome && choice.need.cuda > worst.need.cuda))
			worst = choice;
	}
	worst.outcome = MAX(worst.outcome, OUTCOME_JIT);
	return worst;
}

static void require_runtime(const struct file_requirements *needs, const struct platform *platform,
			    struct image_choice *choice)
{
	image_choice_require(
		choice,
		(struct driver_need){driver_for_toolkit(needs->runtime, &platform->driver),
				     NEED_RUNTIME},
		platform);
}

struct image_choice requirement_outcome(const struct file_requirements *needs,
					const struct requirement *row,
					const struct platform *platform, struct wants *wants)
{
	struct image_choice choice =
		image_choose(needs->file, requirement_container(needs, row), platform);
	// NVIDIA links its portable core, and finding that container would decode all of NCCL.
	if (!choice.entry && needs->linked_targets.count &&
	    row->reason != REASON_NVIDIA_SINGLE_GPU) {
		struct image_choice again = relink(needs, platform);
		enum fit is_linked =
			again.entry ? requirement_is_linked(needs, row, wants) : FIT_NO;
		if (is_linked == FIT_DOUBTFUL)
			again.outcome = MAX(again.outcome, OUTCOME_DOUBTFUL);
		choice = is_linked == FIT_NO ? choice : again;
	}
	require_runtime(needs, platform, &choice);
	return choice;
}

// The linker takes a cubin as a GPU of that number would, and compiles PTX and LTO IR.
static bool can_become(struct target input, struct target linked)
{
	if (input.kind == KIND_CUBIN && linked.kind != KIND_CUBIN)
		return false;
	if (input.kind == KIND_LTO_IR)
		input.kind = KIND_PTX;
	return target_fit(input, linked.sm) != FIT_NO;
}

bool requirement_can_be_linked(const struct file_requirements *needs,
			       const struct requirement *input, const target_list *linked,
			       const target_list *without)
{
	entries_each (entry, needs->file, requirement_container(needs, input))
		vector_each (target, linked)
			if (!is_overlooked(without, entry->target) &&
			    can_become(entry->target, *target))
				return true;
	return false;
}

// The required rows of one outcome.
struct pile {
	row_list rows;
	size_t containers;
	struct image_choice neediest; // the one that needs the newest driver
};

struct sorting {
	const struct file_requirements *needs;
	struct platform platform;
	struct wants *wants;
	struct answer *answer;
	struct file_verdict *result;
	struct pile with[OUTCOME_MISSING + 1];
	bool serves; // some kernel loads, or may
};

static void sorting_release(struct sorting *sorting)
{
	array_each (pile, sorting->with)
		free(pile->rows.items);
}

static void add_to_pile(struct sorting *sorting, const struct requirement *row,
			struct image_choice choice)
{
	struct pile *pile = &sorting->with[choice.outcome];
	pile->containers += row->containers.count;
	if (!pile->neediest.entry || choice.need.cuda > pile->neediest.need.cuda)
		pile->neediest = choice;
	vector_add(&pile->rows, row);
}

static bool has_kernel(struct sorting *sorting, enum outcome outcome)
{
	return rows_hold_kernel(sorting->wants, sorting->needs->file, &sorting->with[outcome].rows);
}

static bool row_has_kernel(struct sorting *sorting, const struct requirement *row)
{
	return count_with_kernels(sorting->wants, sorting->needs->file, &row->containers, 1);
}

static void excuse(struct sorting *sorting, const struct requirement *row, enum outcome outcome)
{
	struct answer *answer = sorting->answer;
	size_t count = row->containers.count;
	sorting->result->excused += count;
	sorting->result->excused_blocked += outcome == OUTCOME_BLOCKED ? count : 0;
	for (size_t i = answer->exceptions.count;
	     i-- && answer->exceptions.items[i].needs == sorting->needs;)
		if (answer->exceptions.items[i].reason == row->reason) {
			answer->exceptions.items[i].containers += count;
			return;
		}
	if (row_has_kernel(sorting, row))
		vector_add(&answer->exceptions,
			   (struct exception){sorting->needs, row->reason, count});
}

// In a library that has only single-GPU containers, the best outcome speaks for the file.
static void keep_best_outcome(struct sorting *sorting)
{
	enum outcome best = OUTCOME_NATIVE;
	while (best < OUTCOME_MISSING && !has_kernel(sorting, best))
		best++;
	for (enum outcome worse = best + 1; worse <= OUTCOME_MISSING; worse++) {
		struct pile *pile = &sorting->with[worse];
		if (worse >= OUTCOME_BLOCKED)
			vector_each (row, &pile->rows)
				excuse(sorting, *row, worse);
		pile->rows.count = pile->containers = 0;
	}
}

static void sort_rows(struct sorting *sorting)
{
	const struct file_requirements *needs = sorting->needs;
	bool any_is_enough = false;
	vector_each (row, &needs->rows) {
		if (row->is_link_input || row->reason == REASON_NO_IMAGES)
			continue;
		struct image_choice choice =
			requirement_outcome(needs, row, &sorting->platform, sorting->wants);
		any_is_enough |= role_of(row->reason) == ROLE_ONE_OF;
		sorting->result->is_relinked |=
			choice.entry && !needs->is_relocatable &&
			!container_is_loadable(container_of(needs->file, choice.entry));
		// It was excused before pruning took away the signs of that.
		if (choice.outcome == OUTCOME_MISSING && needs->file->pruning.scope == PRUNED_FOR &&
		    !sorting->platform.without && !sorting->platform.takes_no_ptx &&
		    !sorting->platform.takes_no_cubin)
			sorting->result->excused += row->containers.count;
		else if (reason_must_load(row->reason))
			add_to_pile(sorting, row, choice);
		else if (choice.outcome >= OUTCOME_BLOCKED)
			excuse(sorting, row, choice.outcome);
	}
	if (any_is_enough)
		keep_best_outcome(sorting);
}

static void find_lacking(struct sorting *sorting)
{
	struct file_verdict *result = sorting->result;
	for (enum outcome outcome = OUTCOME_BLOCKED; outcome <= OUTCOME_MISSING; outcome++) {
		if (!has_kernel(sorting, outcome))
			continue;
		vector_each (row, &sorting->with[outcome].rows)
			vector_add(&result->lacking, *row);
		result->has_missing |= outcome == OUTCOME_MISSING;
		result->blocked = outcome == OUTCOME_BLOCKED ? sorting->with[outcome].neediest
							     : result->blocked;
	}
}

// A device link succeeds even where an input has no code for one of its targets: it leaves that
// input's kernels out. Where it has no target for the GPU at all, the driver links again.
static void check_link_inputs(struct sorting *sorting)
{
	const struct file_requirements *needs = sorting->needs;
	const struct platform *platform = &sorting->platform;
	struct file_verdict *result = sorting->result;
	AUTO_FREE target_list usable = {0};
	vector_each (target, &needs->linked_targets)
		if (target_fit(*target, platform->sm) != FIT_NO &&
		    !is_overlooked(platform->without, *target))
			vector_add(&usable, *target);
	struct image_choice again =
		usable.count ? (struct image_choice){0} : relink(needs, platform);
	require_runtime(needs, platform, &again);

	vector_each (row, &needs->rows) {
		if (row->reason != REASON_LINK_INPUT)
			continue;
		if (again.entry)
			add_to_pile(sorting, row, again);
		else if (!requirement_can_be_linked(needs, row, &usable, platform->without) &&
			 row_has_kernel(sorting, row))
			vector_add(&result->lacking, row);
	}
	result->is_relinked = again.entry;
	result->has_missing = result->lost_in_link = result->lacking.count > 0;
	if (again.entry)
		find_lacking(sorting);
}

static void count_what_loads(struct sorting *sorting)
{
	struct file_verdict *result = sorting->result;
	struct pile *with = sorting->with;
	bool doubts = has_kernel(sorting, OUTCOME_DOUBTFUL);
	bool jits = has_kernel(sorting, OUTCOME_JIT);
	sorting->serves = doubts || jits || has_kernel(sorting, OUTCOME_NATIVE);
	result->native = with[OUTCOME_NATIVE].containers;
	result->jit = jits ? with[OUTCOME_JIT].containers : 0;
	result->doubtful = doubts ? with[OUTCOME_DOUBTFUL].containers : 0;
	result->loaded = result->native ? with[OUTCOME_NATIVE].neediest : result->loaded;
	result->jitted = jits ? with[OUTCOME_JIT].neediest : result->jitted;
	result->doubt = doubts ? with[OUTCOME_DOUBTFUL].neediest : result->doubt;
	vector_each (row, &with[OUTCOME_JIT].rows)
		result->has_old_nvidia_code |= (*row)->shape.is_nvidias;
	const struct image_choice *used[] = {&result->loaded, &result->jitted, &result->doubt};
	array_each (choice, used)
		if ((*choice)->need.cuda > result->need.cuda)
			result->need = (*choice)->need;
}

// NVIDIA's containers must serve too, but cannot vouch for the file that they were linked into.
static bool own_code_fails(struct sorting *sorting)
{
	AUTO_FREE row_list serving = {0};
	bool has_nvidias = false;
	for (enum outcome outcome = OUTCOME_NATIVE; outcome <= OUTCOME_DOUBTFUL; outcome++)
		vector_each (row, &sorting->with[outcome].rows)
			if ((*row)->shape.is_nvidias)
				has_nvidias = true;
			else
				vector_add(&serving, *row);
	return has_nvidias && !rows_hold_kernel(sorting->wants, sorting->needs->file, &serving);
}

// One rule a branch.
static enum verdict decide(struct sorting *sorting)
{
	const struct file_verdict *result = sorting->result;
	const struct host_file *file = sorting->needs->file;
	// What was not read may hold the image that seems to be missing, or lack one that is not.
	if (host_file_has_errors(file) || sorting->needs->has_only_lto ||
	    (file->problems.count && !sorting->serves && !result->lacking.count))
		return VERDICT_UNCERTAIN;
	if (sorting->answer->driver_fault || result->has_wrong_cpu || result->is_pruned_away)
		return VERDICT_NONE;
	if (result->lacking.count)
		return sorting->serves && !own_code_fails(sorting) ? VERDICT_PARTIAL : VERDICT_NONE;
	if (result->doubtful || file->problems.count || sorting->needs->has_unseen_cubins)
		return VERDICT_UNCERTAIN;
	return result->jit ? VERDICT_JIT : VERDICT_NATIVE;
}

void file_verdict_make(const struct file_requirements *needs, struct wants *wants,
		       struct answer *answer, struct file_verdict *result)
{
	const struct host_file *file = needs->file;
	AUTO(sorting_release)
	struct sorting sorting = {.needs = needs,
				  .platform = answer->platform,
				  .wants = wants,
				  .answer = answer,
				  .result = result};
	// A driver that cannot run the GPU is set aside, to learn what the build would need anyway.
	if (answer->driver_fault)
		sorting.platform.driver = (struct driver){0};
	*result = (struct file_verdict){.needs = needs};
	sort_rows(&sorting);
	find_lacking(&sorting);
	// Only then, or a linked container would be counted with all its inputs.
	if (!result->lacking.count && !result->is_relinked && needs->linked_targets.count)
		check_link_inputs(&sorting);
	count_what_loads(&sorting);
	result->has_wrong_cpu = answer->platform.has_arm_host && cpu_is_x86(file->cpu);
	const struct pruned_gpu *listed = pruning_find(&file->pruning, answer->platform.sm);
	result->is_pruned_away = pruning_excludes(&file->pruning, answer->platform.sm) ||
				 (listed && listed->was_unserved);
	result->verdict = decide(&sorting);
	result->has_kernels = sorting.serves || result->lacking.count ||
			      result->verdict == VERDICT_UNCERTAIN || result->is_pruned_away;
	if (answer->driver_fault || result->has_wrong_cpu || result->is_pruned_away)
		result->native = result->jit = result->doubtful = 0;
}
