// The trials of a file's whole containers.
#include "jit/plan/file_plan.h"

static bool is_selected(const struct file_plan *plan, const struct trial *trial)
{
	const struct selection *selection = plan->jit->selection;
	entries_each (entry, plan->file, trial->container)
		if (selection_has(selection, entry->target))
			return true;
	return trial->entry && selection_has(selection, trial->entry->target);
}

static void skip_if_broken(const struct container *container, struct trial *trial)
{
	entries_each (entry, trial->file, container)
		if (entry->broken)
			trial->result = skipped(CAUSE_UNREADABLE);
}

// The inputs go along whatever we predict: the driver decides whether they are needed.
static void attach_inputs(const struct file_plan *plan, struct trial *trial)
{
	struct jit *jit = plan->jit;
	uint64_t bytes = 0;
	trial->first_input = jit->trials.inputs.count;
	vector_each (index, &plan->link.inputs) {
		const struct container *input = &plan->file->containers.items[*index];
		const struct entry *entry = image_choose(plan->file, input, &jit->platform).entry;
		skip_if_broken(input, trial);
		bytes += entry ? entry->decoded_bytes : 0;
		trial->input_count +=
			vector_add(&jit->trials.inputs, (struct planned_input){input, entry});
	}
	if (trial_is_predicted_to_link(trial))
		trial->bytes = bytes;
}

static struct trial container_trial(const struct file_plan *plan, size_t index)
{
	const struct platform *platform = &plan->jit->platform;
	const struct container *container = &plan->file->containers.items[index];
	const struct container_plan *role = &plan->containers[index];
	struct image_choice prediction =
		role->is_output
			? device_link_predict(plan->verdict->needs, index, platform, plan->wants)
			: image_choose(plan->file, container, platform);
	const struct entry *chosen = prediction.entry;
	struct trial trial = {.kind = TASK_CONTAINER,
			      .file = plan->file,
			      .container = container,
			      .prediction = prediction,
			      .entry = chosen,
			      .excuse = chosen		    ? link_excuse(container)
					: role->needs_image ? CAUSE_NONE
							    : CAUSE_NO_IMAGE,
			      .bytes = chosen ? chosen->decoded_bytes : 0,
			      .result = PENDING};
	// A bare cubin or PTX file is its own image, whatever the GPU.
	entries_each (entry, plan->file, container)
		if (!entry->header_bytes)
			trial.entry = entry;
	skip_if_broken(container, &trial);
	if (role->is_output)
		attach_inputs(plan, &trial);
	if (!container_is_loadable(container))
		trial.result = skipped_input(plan);
	return trial;
}

// The link is expected to have left this input out of the image for this GPU. That image loads
// all the same, so the driver is asked for the input's kernels by name.
static struct trial lost_input_trial(const struct file_plan *plan, size_t index)
{
	const struct container *containers = plan->file->containers.items;
	struct trial trial = {.kind = TASK_LOOKUP,
			      .file = plan->file,
			      .container = &containers[index],
			      .prediction.outcome = OUTCOME_MISSING,
			      .result = PENDING};
	trial.entry = first_readable_entry(plan->file, &containers[index]);
	trial.bytes = trial.entry ? trial.entry->decoded_bytes : 0;
	if (trial.entry && plan->link.outputs.count == 1)
		trial.linked_into = &containers[plan->link.outputs.items[0]];
	else
		trial.result = skipped(CAUSE_UNCLEAR_LINK);
	return trial;
}

void plan_containers(const struct file_plan *plan)
{
	for (size_t i = 0; i < plan->file->containers.count; i++) {
		const struct container_plan *role = &plan->containers[i];
		bool is_lost = role->is_input && role->needs_image && plan->verdict->lost_in_link;
		if (role->is_input && plan->link.outputs.count && !is_lost)
			continue;
		struct trial trial = is_lost ? lost_input_trial(plan, i) : container_trial(plan, i);
		if (is_selected(plan, &trial))
			vector_add(&plan->jit->trials.all, trial);
	}
}
