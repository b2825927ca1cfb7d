// Which modules jit tries.
#include "jit/plan/file_plan.h"

static void plan_file(struct jit *jit, const struct file_verdict *verdict, struct wants *wants)
{
	const struct host_file *file = verdict->needs->file;
	AUTO_DEVICE_LINK link = {0};
	AUTO_FREE struct container_plan *containers =
		memory_array(file->containers.count, sizeof(*containers));
	if (!containers)
		return;
	device_link_find(verdict->needs, wants, &link);
	vector_each (index, &link.inputs)
		containers[*index].is_input = true;
	vector_each (index, &link.outputs)
		containers[*index].is_output = true;
	// Finding a kernel takes decoding, so only containers that will be tried are asked.
	vector_each (row, &verdict->lacking)
		vector_each (index, &(*row)->containers)
			if (verdict->counts &&
			    (jit->options.containers || containers[*index].is_output))
				containers[*index].needs_image = holds_kernel(wants, file, *index);

	struct file_plan plan = {jit, wants, verdict, file, link, containers};
	if (jit->options.containers)
		plan_containers(&plan);
	else
		plan_ptx(&plan);
}

// Without a module, a file still counts if it has kernels and no filter has set it aside.
static bool counts_without_modules(const struct jit *jit, const struct file_verdict *verdict)
{
	const struct selection *selection = jit->selection;
	// Selecting PTX names what is tried anyway.
	if (selection->targets.count ||
	    (jit->options.containers
		     ? selection->kinds.count
		     : !selection_has(selection, (struct target){.kind = KIND_PTX})))
		return false;
	return verdict->counts && verdict->needs->has_kernels;
}

struct ticket {
	uint64_t rank;
	size_t trial;
};

static int compare_tickets(const void *left, const void *right)
{
	const struct ticket *a = left;
	const struct ticket *b = right;
	return IN_TURN(COMPARE(a->rank, b->rank), COMPARE(a->trial, b->trial));
}

// Depends on no folder or package name, so a library gives the same sample wherever it lies.
static uint64_t rank_of(const struct jit *jit, const struct trial *trial)
{
	uint8_t key[32];
	bool is_entry = !jit->options.containers && trial->entry;
	store_little_endian(key, 8, jit->seed);
	store_little_endian(key + 8, 8, bytes_hash(bytes_of(host_file_name(trial->file))));
	store_little_endian(key + 16, 8, trial_container_number(trial));
	store_little_endian(key + 24, 8, is_entry ? trial->entry->target.sm : 0);
	return bytes_hash((struct bytes){key, sizeof(key)});
}

static void draw_sample(struct jit *jit)
{
	AUTO_FREE VECTOR(struct ticket) tickets = {0};
	struct trial *trials = jit->trials.all.items;
	for (size_t i = 0; i < jit->trials.all.count; i++)
		if (trials[i].result.status == TRIAL_PENDING)
			vector_add(&tickets, (struct ticket){rank_of(jit, &trials[i]), i});
	vector_sort(&tickets, compare_tickets);
	jit->population = tickets.count;
	for (size_t i = (size_t)jit->sample; jit->sample && i < tickets.count; i++)
		trials[tickets.items[i].trial].result.status = TRIAL_UNSAMPLED;
}

void jit_plan(void *context, struct wants *wants)
{
	struct jit *jit = context;
	AUTO_REQUIREMENTS requirements = {0};
	AUTO_ANSWER answer = {0};
	jit->trials.all.count = jit->trials.inputs.count = jit->files.count = 0;
	requirements_make(jit->model, jit->rules, wants, &requirements);
	answer_make(&requirements, jit->platform, wants, &answer);
	vector_each (verdict, &answer.files) {
		const struct host_file *file = verdict->needs->file;
		size_t before = jit->trials.all.count;
		plan_file(jit, verdict, wants);
		size_t count = jit->trials.all.count - before;
		if (count || counts_without_modules(jit, verdict))
			vector_add(&jit->files,
				   (struct jit_file){.file = file,
						     .count = count,
						     .is_excused = verdict->has_kernels &&
								   !verdict->counts});
	}
	// The trials no longer move.
	size_t first = 0;
	vector_each (file, &jit->files) {
		file->items = file->count ? jit->trials.all.items + first : NULL;
		first += file->count;
	}
	draw_sample(jit);
}
