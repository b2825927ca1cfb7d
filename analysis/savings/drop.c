#include "analysis/savings/drop.h"

#include "analysis/verdict/file_verdict.h"

static bool is_lost(const struct gpu_changes *changes, uint32_t sm)
{
	vector_each (lost, &changes->of[GPU_LOST])
		if (*lost == sm)
			return true;
	return false;
}

static void find_fallback(const struct requirements *requirements, uint32_t sm, struct wants *wants,
			  struct drop *drop)
{
	struct platform with = {.sm = sm};
	struct platform without = {.sm = sm, .without = drop->targets};
	struct fallback commonest = {0};
	size_t most = 0;
	vector_each (needs, &requirements->files)
		vector_each (row, &needs->rows) {
			if (row->is_link_input || row->containers.count <= most)
				continue;
			struct image_choice before = requirement_outcome(needs, row, &with, wants);
			struct image_choice after =
				requirement_outcome(needs, row, &without, wants);
			if (before.outcome > OUTCOME_JIT || after.outcome > OUTCOME_JIT ||
			    !before.entry || !after.entry ||
			    !target_list_has(drop->targets, before.entry->target))
				continue;
			commonest =
				(struct fallback){sm, before.entry->target, after.entry->target};
			most = row->containers.count;
		}
	if (most)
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
		    has_machine_for(before->requirements.model, gpu->sm))
			vector_add(&drop->already_failing, gpu->sm);
	}
}

static void weigh(const struct model *model, struct drop *drop)
{
	AUTO_FREE target_list held = {0};
	bool is_weighed = model_is_weighed(model);
	vector_each (file, &model->files)
		vector_each (entry, &file->entries)
			if (target_list_has(drop->targets, entry->target)) {
				cost_add(&drop->saving, entry_cost(file, entry, is_weighed));
				target_list_add(&held, entry->target);
			}
	vector_each (target, drop->targets)
		if (!target_list_has(&held, *target) && model_has_device_code(model))
			vector_add(&drop->absent, *target);
}

void drop_make(const struct model *model, const struct rules *rules, const target_list *targets,
	       struct wants *wants, struct drop *drop)
{
	AUTO_SUPPORT before = {0};
	AUTO_SUPPORT after = {0};
	const struct model *both[] = {model, model};
	struct pairing pairing = {0};
	struct rules without = *rules;
	*drop = (struct drop){.targets = targets};
	without.without = targets;
	support_make(model, rules, (struct driver){0}, wants, &before);
	support_make(model, &without, (struct driver){0}, wants, &after);
	pairing_make(&(model_list){both, COUNT_OF(both), 0}, &pairing);
	support_compare(&before, &after, &pairing, 1, wants, &drop->gpus);
	free(pairing.cells.items);
	vector_each (gpu, &after.gpus)
		if (gpu->verdict != VERDICT_NONE && !is_lost(&drop->gpus, gpu->sm) &&
		    has_machine_for(model, gpu->sm))
			find_fallback(&before.requirements, gpu->sm, wants, drop);
	weigh(model, drop);
	find_already_failing(&before, drop);
}

void drop_release(struct drop *drop)
{
	free(drop->absent.items);
	free(drop->fallbacks.items);
	free(drop->already_failing.items);
	gpu_changes_release(&drop->gpus);
	*drop = (struct drop){0};
}
