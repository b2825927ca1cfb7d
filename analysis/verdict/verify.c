#include "analysis/verdict/verify.h"

#include "analysis/verdict/file_verdict.h"
#include "model/coverage.h"

static bool row_has_target(const struct file_requirements *needs, const struct requirement *row,
			   struct target target, struct wants *wants)
{
	return container_has_target(needs->file, requirement_container(needs, row), target) ||
	       (needs->linked_targets.count && link_inputs_stand_for(needs->file, target) &&
		requirement_is_linked(needs, row, wants) == FIT_YES);
}

// The inputs whose kernels the device link left out of its image for that target.
static size_t count_left_out(const struct file_requirements *needs, struct target target,
			     struct wants *wants)
{
	target_list linked = {.items = &target,
			      .count = target_list_has(&needs->linked_targets, target)};
	size_t count = 0;
	if (link_inputs_stand_for(needs->file, target))
		return 0;
	vector_each (row, &needs->rows)
		if (row->reason == REASON_LINK_INPUT &&
		    !requirement_can_be_linked(needs, row, &linked, NULL))
			count += count_with_kernels(wants, needs->file, &row->containers, SIZE_MAX);
	return count;
}

// Of containers that the program picks from, one with the target is enough.
static size_t count_unserved_alternatives(const struct file_requirements *needs,
					  struct target target, struct wants *wants)
{
	size_t count = 0;
	vector_each (row, &needs->rows) {
		if (role_of(row->reason) != ROLE_ONE_OF)
			continue;
		if (row_has_target(needs, row, target, wants))
			return 0;
		count += row->containers.count;
	}
	return count;
}

static bool only_nvidias_have(const struct file_requirements *needs, struct target target)
{
	bool has_own_code = false;
	vector_each (row, &needs->rows) {
		if (row->shape.is_nvidias)
			continue;
		if (container_has_target(needs->file, requirement_container(needs, row), target))
			return false;
		has_own_code |= reason_must_load(row->reason);
	}
	return has_own_code;
}

// A container that lacks the target counts only if it holds a kernel, unless the file has none.
static struct target_result verify_target(const struct file_requirements *needs,
					  const struct target_coverage *held, struct target target,
					  struct wants *wants)
{
	struct target_result result = {.target = target, .presence = MISSING};
	if (!held)
		return result;
	vector_each (row, &needs->rows)
		if (role_of(row->reason) == ROLE_REQUIRED &&
		    !row_has_target(needs, row, target, wants))
			result.lacking += needs->has_kernels
						  ? count_with_kernels(wants, needs->file,
								       &row->containers, SIZE_MAX)
						  : row->containers.count;
	if (!result.lacking)
		result.lacking = count_unserved_alternatives(needs, target, wants);
	if (!result.lacking && needs->linked_targets.count)
		result.lacking = count_left_out(needs, target, wants);
	result.containers = held->containers;
	result.presence = result.lacking ? PARTLY_PRESENT : PRESENT;
	result.is_only_nvidias = result.lacking && only_nvidias_have(needs, target);
	return result;
}

static void verify_file(const struct verify_request *request, struct wants *wants,
			struct file_verification *result)
{
	const struct file_requirements *needs = result->needs;
	AUTO_COVERAGE coverage = {0};
	coverage_add(&coverage, needs->file, NULL);
	result->counts = needs->has_kernels && !file_is_excused(needs);
	vector_each (target, &request->targets)
		vector_add(&result->results,
			   verify_target(needs, coverage_find(&coverage, *target), *target, wants));
	vector_each (row, &coverage.targets) {
		vector_add(&result->held, row->target);
		if (request->exact && !target_list_has(&request->targets, row->target))
			vector_add(&result->unexpected, row->target);
	}
}

// The files of one operand.
struct group {
	struct file_verification *items;
	size_t count;
};

// So that no operand passes unexamined.
static void count_something(struct group group)
{
	vector_each (result, &group)
		if (result->needs->has_kernels)
			return;
	vector_each (result, &group)
		result->counts = true;
}

static void fail_unless_anywhere(struct group group, size_t target)
{
	bool is_somewhere = false;
	vector_each (result, &group)
		is_somewhere |= result->results.items[target].presence != MISSING;
	vector_each (result, &group)
		result->results.items[target].fails = result->counts && !is_somewhere;
}

// In a set of files for different GPUs, one variant with the target is enough: the one that is
// named for it, if there is one.
static void fail_unless_everywhere(struct group group, size_t target,
				   const struct requirements *requirements)
{
	AUTO_FREE bool *variant_lacks = memory_array(requirements->variants, sizeof(bool));
	AUTO_FREE bool *set_has = memory_array(requirements->sets + 1, sizeof(bool));
	if (!variant_lacks || !set_has)
		return;
	vector_each (result, &group)
		if (result->needs->sets[SET_BY_GPU].set && result->counts)
			variant_lacks[result->needs->sets[SET_BY_GPU].variant] |=
				result->results.items[target].presence != PRESENT;
	vector_each (result, &group) {
		const struct set_place *place = &result->needs->sets[SET_BY_GPU];
		set_has[place->set] |=
			place->set && result->counts && !variant_lacks[place->variant];
	}
	vector_each (result, &group) {
		const struct set_place *place = &result->needs->sets[SET_BY_GPU];
		struct target_result *found = &result->results.items[target];
		found->fails = result->counts && found->presence != PRESENT &&
			       (!set_has[place->set] || place->number == found->target.sm);
	}
}

static enum conclusion conclude(struct verification *verification, bool exact)
{
	enum conclusion conclusion =
		verification->files.count && !model_has_errors(verification->requirements.model)
			? CONCLUSION_YES
			: CONCLUSION_CANNOT_TELL;
	vector_each (result, &verification->files) {
		bool is_refuted = false;
		vector_each (target, &result->results)
			is_refuted |= target->fails;
		result->fails = is_refuted || (result->counts && result->unexpected.count);
		vector_each (target, &result->unexpected)
			is_refuted |= result->counts && kind_is_known(target->kind);
		// What an entry of unknown kind hides may be the missing target, or an extra one.
		if (is_refuted && !result->needs->file->problems.count)
			conclusion = CONCLUSION_NO;
		else if (result->needs->file->problems.count && (is_refuted || exact) &&
			 conclusion == CONCLUSION_YES)
			conclusion = CONCLUSION_CANNOT_TELL;
	}
	return conclusion;
}

static void conclude_by_operand(struct verification *verification)
{
	const struct model *model = verification->requirements.model;
	const struct file_verification *result = verification->files.items;
	size_t results_left = verification->files.count;
	vector_each (file, &model->files) {
		const struct node *node = model->operands.items[file->operand].node;
		if ((!verification->operands.count ||
		     vector_last(&verification->operands)->node != node) &&
		    !vector_add(&verification->operands,
				(struct operand_verification){node, CONCLUSION_YES}))
			return;
		enum conclusion *conclusion = &vector_last(&verification->operands)->conclusion;
		bool is_verified = results_left && result->needs->file == file;
		if (file->problems.count && *conclusion == CONCLUSION_YES)
			*conclusion = CONCLUSION_CANNOT_TELL;
		else if (!file->problems.count && is_verified && result->fails)
			*conclusion = CONCLUSION_NO;
		if (is_verified) {
			result++;
			results_left--;
		}
	}
}

static void add_up_target(size_t index, struct target target, struct verification *verification)
{
	struct verify_totals *totals = &verification->totals;
	bool fails[MISSING + 1] = {false};
	bool in_nvidias = false;
	bool in_own = false;
	vector_each (file, &verification->files) {
		const struct target_result *result = &file->results.items[index];
		bool is_main = role_of(file->needs->reason) == ROLE_MAIN;
		fails[result->presence] |= result->fails;
		totals->has_gap |= file->counts && result->presence != PRESENT;
		in_nvidias |= is_main && result->is_only_nvidias;
		in_own |= is_main && result->presence != MISSING && !result->is_only_nvidias;
	}
	if (fails[PARTLY_PRESENT])
		target_list_add(fails[MISSING] ? &totals->mixed : &totals->partial, target);
	else if (fails[MISSING])
		target_list_add(&totals->absent, target);
	if (in_nvidias && !in_own)
		target_list_add(&totals->only_nvidias, target);
}

void verification_make(const struct model *model, const struct verify_request *request,
		       struct wants *wants, struct verification *verification)
{
	*verification = (struct verification){0};
	requirements_make(model, &request->rules, wants, &verification->requirements);
	vector_each (needs, &verification->requirements.files)
		if (needs->file->entries.count &&
		    vector_add(&verification->files, (struct file_verification){.needs = needs}))
			verify_file(request, wants, vector_last(&verification->files));
	if (memory_ran_out())
		return;

	struct file_verification *files = verification->files.items;
	for (size_t first = 0, end = 0; first < verification->files.count; first = end) {
		while (end < verification->files.count &&
		       host_file_operand(files[end].needs->file) ==
			       host_file_operand(files[first].needs->file))
			end++;
		struct group group = {files + first, end - first};
		count_something(group);
		for (size_t target = 0; target < request->targets.count; target++)
			if (request->any)
				fail_unless_anywhere(group, target);
			else
				fail_unless_everywhere(group, target, &verification->requirements);
	}
	verification->conclusion = conclude(verification, request->exact);
	conclude_by_operand(verification);
	vector_each (file, &verification->files) {
		verification->totals.counted += file->counts;
		verification->totals.failing += file->fails;
	}
	for (size_t i = 0; i < request->targets.count; i++)
		add_up_target(i, request->targets.items[i], verification);
}

void verification_release(struct verification *verification)
{
	vector_each (file, &verification->files) {
		free(file->results.items);
		free(file->held.items);
		free(file->unexpected.items);
	}
	free(verification->files.items);
	free(verification->totals.absent.items);
	free(verification->totals.partial.items);
	free(verification->totals.mixed.items);
	free(verification->totals.only_nvidias.items);
	free(verification->operands.items);
	requirements_release(&verification->requirements);
	*verification = (struct verification){0};
}

unsigned newest_toolkit_in(const struct model *model)
{
	AUTO_COVERAGE all = {0};
	vector_each (file, &model->files)
		coverage_add(&all, file, NULL);
	return all.toolkit.newest || !all.isa.newest ? all.toolkit.newest
						     : cuda_for_isa(all.isa.newest);
}
