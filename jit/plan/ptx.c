// The trials of a file's PTX: each module alone, and the inputs of a device link together.
#include "jit/plan/file_plan.h"

// PTX calls its own target sm_80, so a selection may too.
static bool is_selected_ptx(const struct selection *selection, struct target target)
{
	struct selection by_target = {.targets = selection->targets};
	struct selection by_kind = {.kinds = selection->kinds};
	struct target as_cubin = {target.sm, KIND_CUBIN, target.suffix};
	return kind_is_ptx_text(target.kind) && selection_has(&by_kind, target) &&
	       (selection_has(&by_target, target) || selection_has(&by_target, as_cubin));
}

static bool fits(const struct jit *jit, const struct entry *entry)
{
	return target_fit(entry->target, jit->platform.sm) != FIT_NO;
}

static struct trial_result screen_code(const struct entry *entry)
{
	if (entry_is_readable_code(entry))
		return PENDING;
	return skipped(entry->obfuscated ? CAUSE_OBFUSCATED : CAUSE_UNREADABLE);
}

static void add_module(const struct file_plan *plan, const struct entry *entry)
{
	struct jit *jit = plan->jit;
	const struct container *container = container_of(plan->file, entry);
	struct trial trial = {.kind = TASK_PTX,
			      .file = plan->file,
			      .container = container,
			      .prediction = image_choose(plan->file, container, &jit->platform),
			      .entry = entry,
			      .excuse = link_excuse(container),
			      .bytes = entry->decoded_bytes,
			      .result = screen_code(entry)};
	if (!fits(jit, entry))
		trial.result = skipped(CAUSE_OTHER_GPU);
	else if (plan->containers[entry->container].is_input && plan->link.outputs.count)
		return;
	else if (!container_is_loadable(container) || entry->target.kind == KIND_RELOCATABLE_PTX)
		trial.result = skipped_input(plan);
	vector_add(&jit->trials.all, trial);
}

static const struct entry *nearest_ptx(const struct file_plan *plan,
				       const struct container *container)
{
	const struct entry *nearest = NULL;
	entries_each (entry, plan->file, container)
		if (is_selected_ptx(plan->jit->selection, entry->target) &&
		    fits(plan->jit, entry) && (!nearest || entry->target.sm > nearest->target.sm))
			nearest = entry;
	return nearest;
}

// PTX is what is being tested, so an input gives its cubin only where it has none. The trial
// stands for the PTX of the newest ISA, and has no entry if there is no PTX at all.
static struct trial gather_inputs(const struct file_plan *plan)
{
	struct jit *jit = plan->jit;
	struct trial trial = {.kind = TASK_LINK,
			      .file = plan->file,
			      .first_input = jit->trials.inputs.count,
			      .result = PENDING};
	bool lacks_image = false;
	vector_each (index, &plan->link.inputs) {
		const struct container *container = &plan->file->containers.items[*index];
		const struct entry *ptx = nearest_ptx(plan, container);
		const struct entry *entry =
			ptx ? ptx : image_choose(plan->file, container, &jit->platform).entry;
		if (ptx && (!trial.entry || entry_isa(ptx) > entry_isa(trial.entry)))
			trial.entry = ptx;
		if (entry && !entry_is_readable_code(entry))
			trial.result = screen_code(entry);
		lacks_image |= !entry;
		trial.bytes += entry ? entry->decoded_bytes : 0;
		trial.input_count +=
			vector_add(&jit->trials.inputs, (struct planned_input){container, entry});
	}
	if (lacks_image)
		trial.result = skipped(CAUSE_INPUT_WITHOUT_IMAGE);
	return trial;
}

static void add_links(const struct file_plan *plan)
{
	struct jit *jit = plan->jit;
	struct trial common = gather_inputs(plan);
	if (!common.entry)
		return;
	vector_each (index, &plan->link.outputs) {
		struct trial trial = common;
		trial.container = &plan->file->containers.items[*index];
		trial.prediction = device_link_predict(plan->verdict->needs, *index, &jit->platform,
						       plan->wants);
		if (trial.result.cause == CAUSE_INPUT_WITHOUT_IMAGE &&
		    plan->containers[*index].needs_image)
			trial.result.status = TRIAL_FAILED;
		vector_add(&jit->trials.all, trial);
	}
}

void plan_ptx(const struct file_plan *plan)
{
	vector_each (entry, &plan->file->entries)
		if (is_selected_ptx(plan->jit->selection, entry->target))
			add_module(plan, entry);
	if (plan->link.outputs.count)
		add_links(plan);
}
