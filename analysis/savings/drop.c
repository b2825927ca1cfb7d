#include "analysis/savings/drop.h"

#include "analysis/verdict/file_verdict.h"

static bool is_lost(const struct gpu_changes *changes, uint32_t sm)
{
	vector_each (lost, &changes->of[GPU_LOST])
		if (*lost == sm)
			return true;
	return false;
}

static void follow_containers(const struct baseline *baseline, const struct gpu_support *gpu,
			      struct drop *drop)
{
	struct platform with = {.sm = gpu->sm};
	struct platform without = {.sm = gpu->sm, .without = drop->targets};
	struct fallback commonest = {0};
	size_t most = 0;
	vector_each (needs, &baseline->requirements.files)
		vector_each (row, &needs->rows) {
			if (row->is_link_input)
				continue;
			struct image_choice old =
				requirement_outcome(needs, row, &with, baseline->wants);
			if (old.outcome >= OUTCOME_BLOCKED)
				continue;
			struct image_choice new =
				requirement_outcome(needs, row, &without, baseline->wants);
			drop->worsens |= new.outcome > old.outcome;
			if (!new.entry || new.entry == old.entry)
				continue;
			struct fallback fallback = {gpu->sm, old.entry->target, new.entry->target};
			drop->setback +=
				(fallback.before.sm - MIN(fallback.before.sm, fallback.after.sm)) *
				(uint64_t)row->containers.count;
			if (new.outcome <= OUTCOME_JIT &&
			    row->containers.count >
				    most &&target_list_has(drop->targets, fallback.before)) {
				commonest = fallback;
				most = row->containers.count;
			}
		}
	if (most && gpu->verdict != VERDICT_NONE && !is_lost(&drop->gpus, gpu->sm))
		vector_add(&drop->fallbacks, commonest);
}

static void find_already_failing(const struct support *before, struct drop *drop)
{
	vector_each (gpu, &before->gpus) {
		bool is_meant = false;
		vector_each (target, drop->targets)
			is_meant |= !target_list_has(&drop->absent, *target) &&
				    target_fit(*target, gpu->sm) == FIT_YES;
		if (is_meant && gpu->verdict == VERDICT_NONE && !is_lost(&drop->gpus, gpu->sm) &&
		    has_machine_for(before->requirements->model, gpu->sm))
			vector_add(&drop->already_failing, gpu->sm);
	}
}

struct cost targets_cost(const struct model *model, const target_list *targets)
{
	struct cost cost = {0};
	bool is_weighed = model_is_weighed(model);
	vector_each (file, &model->files)
		vector_each (entry, &file->entries)
			if (target_list_has(targets, entry->target))
				cost_add(&cost, entry_cost(file, entry, is_weighed));
	return cost;
}

void baseline_make(const struct model *model, const struct rules *rules, struct wants *wants,
		   struct baseline *baseline)
{
	const struct model *both[] = {model, model};
	*baseline = (struct baseline){.wants = wants};
	requirements_make(model, rules, wants, &baseline->requirements);
	support_make(&baseline->requirements, (struct platform){0}, wants, &baseline->support);
	pairing_make(&(model_list){both, COUNT_OF(both), 0}, &baseline->pairing);
}

void baseline_release(struct baseline *baseline)
{
	support_release(&baseline->support);
	requirements_release(&baseline->requirements);
	free(baseline->pairing.cells.items);
}

void drop_make(const struct baseline *baseline, const target_list *targets, struct drop *drop)
{
	const struct model *model = baseline->requirements.model;
	AUTO_SUPPORT after = {0};
	*drop = (struct drop){.targets = targets};
	support_make(&baseline->requirements, (struct platform){.without = targets},
		     baseline->wants, &after);
	support_compare(&baseline->support, &after, &baseline->pairing, 1, baseline->wants,
			&drop->gpus);
	vector_each (gpu, &after.gpus)
		if (has_machine_for(model, gpu->sm))
			follow_containers(baseline, gpu, drop);
	drop->saving = targets_cost(model, targets);
	vector_each (target, targets)
		if (model_has_device_code(model) &&
		    !targets_cost(model, &(target_list){target, 1, 0}).stored)
			vector_add(&drop->absent, *target);
	find_already_failing(&baseline->support, drop);
}

void drop_release(struct drop *drop)
{
	free(drop->absent.items);
	free(drop->fallbacks.items);
	free(drop->already_failing.items);
	gpu_changes_release(&drop->gpus);
	*drop = (struct drop){0};
}
