// Which modules jit tries.
#include "cmd/jit.h"
#include "scan/probe.h"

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

static void add_ptx(struct jit *jit, struct host_file *file)
{
	vector_each (entry, &file->entries) {
		struct container *container = container_of(file, entry);
		if (kind_is_ptx_text(entry->target.kind) &&
		    selects_ptx(&jit->session->selection, entry->target))
			vector_add(&jit->trials.all,
				   (struct trial){.file = file,
						  .container = container,
						  .entry = entry,
						  .excuse = link_excuse(container),
						  .bytes = entry->decoded_bytes,
						  .result = screen_ptx(jit, container, entry)});
	}
}

// Marks the containers that every GPU needs an image from: the general ones that hold a kernel.
static void mark_required(struct jit *jit, struct host_file *file, bool *is_required)
{
	AUTO_ROLES roles = {0};
	AUTO_FREE index_list lacking = {0};
	roles_assign(&jit->inventory, file, &jit->session->shared.roles, &roles);
	vector_each (index, &roles.general) {
		struct container *container = &file->containers.items[*index];
		if (image_choose(file, container, &jit->platform).outcome != OUTCOME_MISSING)
			is_required[*index] = true;
		else if (!roles.any_is_enough)
			vector_add(&lacking, *index);
	}
	probe_keep_with_kernels(&jit->inventory, file, &lacking);
	vector_each (index, &lacking)
		is_required[*index] = true;
}

static void add_container(struct jit *jit, struct host_file *file, struct container *container,
			  bool is_required)
{
	struct entry_span entries = container_entries(file, container);
	const struct entry *chosen = image_choose(file, container, &jit->platform).entry;
	bool is_selected = false;
	struct trial trial = {.file = file,
			      .container = container,
			      .excuse = chosen	      ? link_excuse(container)
					: is_required ? CAUSE_NONE
						      : CAUSE_NO_IMAGE,
			      .bytes = chosen ? chosen->decoded_bytes : 0,
			      .result = pending};
	vector_each (entry, &entries) {
		is_selected |= selection_has(&jit->session->selection, entry->target);
		// A bare cubin or PTX file is its own image, whatever the GPU.
		if (entry == chosen || !entry->header_bytes)
			trial.entry = entry;
		if (entry->broken)
			trial.result = skipped(CAUSE_UNREADABLE);
	}
	if (!container_is_loadable(container))
		trial.result = skipped(CAUSE_RELOCATABLE);
	if (is_selected)
		vector_add(&jit->trials.all, trial);
}

static void add_containers(struct jit *jit, struct host_file *file)
{
	AUTO_FREE bool *is_required = memory_array(file->containers.count, sizeof(bool));
	if (!is_required)
		return;
	probe_toolkits(&jit->inventory, file);
	mark_required(jit, file, is_required);
	for (size_t i = 0; i < file->containers.count; i++)
		add_container(jit, file, &file->containers.items[i], is_required[i]);
}

// Without a module, a file still counts if it has kernels and no filter has set it aside.
static bool has_say_without_modules(struct jit *jit, struct host_file *file)
{
	const struct selection *selection = &jit->session->selection;
	// --kind ptx names what is tried anyway.
	if (selection->targets.count ||
	    (jit->options.containers
		     ? selection->kinds.count
		     : !selection_has(selection, (struct target){.kind = KIND_PTX})))
		return false;
	return probe_file_has_kernel(&jit->inventory, file);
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

void jit_plan(struct jit *jit)
{
	vector_each (file, &jit->inventory.files) {
		size_t before = jit->trials.all.count;
		(jit->options.containers ? add_containers : add_ptx)(jit, file);
		size_t count = jit->trials.all.count - before;
		if (count || has_say_without_modules(jit, file))
			vector_add(&jit->files, (struct jit_file){.file = file, .count = count});
	}
	// The trials no longer move.
	size_t first = 0;
	vector_each (file, &jit->files) {
		file->items = file->count ? jit->trials.all.items + first : NULL;
		first += file->count;
	}
	draw_sample(jit);
}
