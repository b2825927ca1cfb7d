// Which modules jit tries.
#include "analysis/file_verdict.h"
#include "jit/jit.h"

static const struct trial_result pending = {.status = TRIAL_PENDING};

static struct trial_result skipped(enum cause cause)
{
	return (struct trial_result){.status = TRIAL_SKIPPED, .cause = cause};
}

// PTX calls its own target sm_80, so --arch may too.
static bool selects_ptx(const struct selection *selection, struct target target)
{
	struct selection by_target = {.targets = selection->targets};
	struct selection by_kind = {.kinds = selection->kinds};
	struct target as_cubin = {target.sm, KIND_CUBIN, target.suffix};
	return selection_has(&by_kind, target) &&
	       (selection_has(&by_target, target) || selection_has(&by_target, as_cubin));
}

static struct trial_result screen_ptx(const struct jit *jit, const struct container *container,
				      const struct entry *entry)
{
	if (target_fit(entry->target, jit->platform.sm) == FIT_NO)
		return skipped(CAUSE_OTHER_GPU);
	if (!container_is_loadable(container) || entry->target.kind == KIND_RELOCATABLE_PTX)
		return skipped(CAUSE_RELOCATABLE);
	if (entry->obfuscated)
		return skipped(CAUSE_OBFUSCATED);
	return entry->broken ? skipped(CAUSE_UNREADABLE) : pending;
}

// The CUDA runtime loads a program's own fatbin section as it is. Anywhere else, code that calls
// into another module may be waiting for a link.
static enum cause link_excuse(const struct container *container)
{
	bool is_final = container->placement == PLACED_REGISTERED && container->section[0];
	return is_final ? CAUSE_NONE : CAUSE_UNRESOLVED;
}

static void add_ptx(struct jit *jit, const struct host_file *file)
{
	vector_each (entry, &file->entries) {
		const struct container *container = container_of(file, entry);
		if (kind_is_ptx_text(entry->target.kind) &&
		    selects_ptx(jit->selection, entry->target))
			vector_add(&jit->trials.all,
				   (struct trial){.file = file,
						  .container = container,
						  .prediction = image_choose(file, container,
									     &jit->platform),
						  .entry = entry,
						  .excuse = link_excuse(container),
						  .bytes = entry->decoded_bytes,
						  .result = screen_ptx(jit, container, entry)});
	}
}

// How the verdict sees a container that has no image.
enum lack { LACK_IS_EXCUSED, LACK_IS_A_FAULT, LACK_IS_MENDED_BY_LINK };

static void add_container(struct jit *jit, const struct host_file *file,
			  const struct container *container, enum lack lack)
{
	struct entry_span entries = container_entries(file, container);
	struct image_choice prediction = image_choose(file, container, &jit->platform);
	const struct entry *chosen = prediction.entry;
	bool is_selected = false;
	struct trial trial = {.file = file,
			      .container = container,
			      .prediction = prediction,
			      .excuse = chosen			  ? link_excuse(container)
					: lack == LACK_IS_A_FAULT ? CAUSE_NONE
								  : CAUSE_NO_IMAGE,
			      .bytes = chosen ? chosen->decoded_bytes : 0,
			      .result = pending};
	vector_each (entry, &entries) {
		is_selected |= selection_has(jit->selection, entry->target);
		// A bare cubin or PTX file is its own image, whatever the GPU.
		if (entry == chosen || !entry->header_bytes)
			trial.entry = entry;
		if (entry->broken)
			trial.result = skipped(CAUSE_UNREADABLE);
	}
	if (!container_is_loadable(container) || (!chosen && lack == LACK_IS_MENDED_BY_LINK))
		trial.result = skipped(CAUSE_RELOCATABLE);
	if (is_selected)
		vector_add(&jit->trials.all, trial);
}

static void add_containers(struct jit *jit, const struct file_verdict *verdict, struct wants *wants)
{
	const struct file_requirements *needs = verdict->needs;
	const struct host_file *file = needs->file;
	AUTO_FREE enum lack *lacks = memory_array(file->containers.count, sizeof(*lacks));
	if (!lacks)
		return;
	vector_each (row, &needs->rows)
		if (verdict->is_relinked && requirement_is_linked(needs, row, wants) == FIT_YES)
			vector_each (index, &row->containers)
				lacks[*index] = LACK_IS_MENDED_BY_LINK;
	vector_each (row, &verdict->lacking)
		vector_each (index, &(*row)->containers)
			if (verdict->counts && holds_kernel(wants, file, *index))
				lacks[*index] = LACK_IS_A_FAULT;
	for (size_t i = 0; i < file->containers.count; i++)
		add_container(jit, file, &file->containers.items[i], lacks[i]);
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
	return a->rank != b->rank ? COMPARE(a->rank, b->rank) : COMPARE(a->trial, b->trial);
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
	jit->trials.all.count = jit->files.count = 0;
	requirements_make(jit->model, jit->rules, wants, &requirements);
	answer_make(&requirements, jit->platform, wants, &answer);
	vector_each (verdict, &answer.files) {
		const struct host_file *file = verdict->needs->file;
		size_t before = jit->trials.all.count;
		if (jit->options.containers)
			add_containers(jit, verdict, wants);
		else
			add_ptx(jit, file);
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
