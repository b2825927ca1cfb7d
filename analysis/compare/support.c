#include "analysis/compare/support.h"

#include "analysis/verdict/file_verdict.h"
#include "base/text.h"

// One has no product; the other is Thor's old number, and would count that GPU twice.
static bool is_compared(const struct architecture *architecture)
{
	return *architecture->example && architecture->sm != THOR_OLD;
}

// Without kernels nothing fails to load, but nothing is served either.
static enum verdict served_as(const struct answer *answer)
{
	return answer->counted ? answer->verdict : VERDICT_NONE;
}

// A verdict leaves Jetson drivers alone, but no driver runs a GPU that came after its CUDA.
static bool is_beyond_driver(const struct architecture *architecture, struct driver driver,
			     const struct answer *limited)
{
	return limited->driver_fault != DRIVER_FITS ||
	       (driver.cuda && driver.cuda < architecture->first_toolkit);
}

void support_make(const struct requirements *requirements, struct platform platform,
		  struct wants *wants, struct support *support)
{
	struct driver driver = platform.driver;
	unsigned least = UINT32_MAX;
	*support = (struct support){.requirements = requirements, .platform = platform};
	vector_each (architecture, &all_architectures) {
		AUTO_ANSWER unlimited = {0};
		AUTO_ANSWER limited = {0};
		if (!is_compared(architecture))
			continue;
		platform.sm = architecture->sm;
		answer_make(requirements,
			    (struct platform){.sm = platform.sm, .without = platform.without},
			    wants, &unlimited);
		if (driver.cuda)
			answer_make(requirements, platform, wants, &limited);
		vector_add(&support->gpus,
			   (struct gpu_support){architecture->sm,
						served_as(driver.cuda ? &limited : &unlimited),
						unlimited.counted ? unlimited.oldest_driver : 0,
						verdict_is_yes(served_as(&unlimited)),
						is_beyond_driver(architecture, driver, &limited)});
		support->driver_floor = MAX(support->driver_floor, unlimited.cubins_need);
		if (verdict_is_yes(served_as(&unlimited)))
			least = MIN(least, unlimited.code_needs);
	}
	support->driver_floor = MAX(support->driver_floor, least == UINT32_MAX ? 0 : least);
}

void support_release(struct support *support)
{
	free(support->gpus.items);
	*support = (struct support){0};
}

// The containers of a file, or of a whole build, on one GPU. Excused ones count too.
struct loads {
	size_t loaded, native, lacking, required_lacking;
	bool loads_kernel, lacks_kernel;
};

// One of the two builds, on one GPU.
struct side {
	const struct requirements *requirements;
	struct platform platform;
	struct wants *wants;
	target_list targets;
	MAP(target_list) by_place;  // of the own code of the files there
	VECTOR(struct loads) files; // as the model's
	struct loads all;
	struct loads sets; // of files that stand in for each other, whose names need not pair up
};

static bool is_in_set(const struct file_requirements *needs)
{
	return needs->sets[SET_BY_GPU].set;
}

static bool is_watched(const struct file_requirements *needs, const struct requirement *row)
{
	return needs->reason != REASON_OPTIONAL_BY_USER && !row->is_link_input &&
	       row->reason != REASON_NO_IMAGES && row->reason != REASON_LTO_ONLY;
}

// With `exactly`, only containers with kernels count, which takes decoding all of them.
static struct loads count_loads(const struct side *side, const struct file_requirements *needs,
				bool exactly)
{
	struct loads loads = {0};
	AUTO_FREE row_list loaded = {0};
	AUTO_FREE row_list lacking = {0};
	vector_each (row, &needs->rows) {
		if (!is_watched(needs, row))
			continue;
		enum outcome outcome =
			requirement_outcome(needs, row, &side->platform, side->wants).outcome;
		size_t count = exactly ? count_with_kernels(side->wants, needs->file,
							    &row->containers, SIZE_MAX)
				       : row->containers.count;
		loads.native += outcome == OUTCOME_NATIVE ? count : 0;
		if (outcome <= OUTCOME_JIT && vector_add(&loaded, row))
			loads.loaded += count;
		if (outcome >= OUTCOME_BLOCKED && vector_add(&lacking, row)) {
			loads.lacking += count;
			loads.required_lacking += role_of(row->reason) == ROLE_REQUIRED ? count : 0;
		}
	}
	loads.loads_kernel = rows_hold_kernel(side->wants, needs->file, &loaded);
	loads.lacks_kernel = rows_hold_kernel(side->wants, needs->file, &lacking);
	return loads;
}

static const struct file_requirements *needs_of(const struct side *side,
						const struct host_file *file)
{
	const struct requirements *requirements = side->requirements;
	return &requirements->files.items[file - requirements->model->files.items];
}

static struct loads loads_of(const struct side *side, const struct host_file *file)
{
	size_t index = (size_t)(file - side->requirements->model->files.items);
	return index < side->files.count ? side->files.items[index] : (struct loads){0};
}

static void loads_add(struct loads *sum, struct loads more)
{
	sum->loaded += more.loaded;
	sum->native += more.native;
	sum->lacking += more.lacking;
	sum->required_lacking += more.required_lacking;
	sum->loads_kernel |= more.loads_kernel;
	sum->lacks_kernel |= more.lacks_kernel;
}

static void list_own_targets(const struct side *side, const struct file_requirements *needs,
			     target_list *targets)
{
	vector_each (row, &needs->rows)
		entries_each (entry, needs->file, requirement_container(needs, row))
			if (!row->shape.is_nvidias &&
			    !is_overlooked(side->platform.without, entry->target))
				target_list_add(targets, entry->target);
}

static struct side side_of(const struct support *support, struct wants *wants)
{
	struct side side = {.requirements = support->requirements,
			    .wants = wants,
			    .platform = support->platform};
	vector_each (needs, &support->requirements->files)
		vector_each (row, &needs->rows)
			entries_each (entry, needs->file, requirement_container(needs, row))
				if (!is_overlooked(side.platform.without, entry->target))
					target_list_add(&side.targets, entry->target);
	vector_each (needs, &support->requirements->files) {
		target_list *own = needs->file->place
					   ? map_at(&side.by_place, bytes_of(needs->file->place),
						    (target_list){0})
					   : NULL;
		if (own)
			list_own_targets(&side, needs, own);
	}
	return side;
}

static void side_release(struct side *side)
{
	free(side->targets.items);
	free(side->files.items);
	vector_each (targets, &side->by_place)
		free(targets->items);
	map_release(&side->by_place);
}

static void side_set_gpu(struct side *side, uint32_t sm)
{
	side->platform.sm = sm;
	side->platform = platform_settled(side->platform);
	side->all = side->sets = (struct loads){0};
	side->files.count = 0;
	vector_each (needs, &side->requirements->files) {
		requirements_prefetch(side->requirements, needs);
		struct loads loads = count_loads(side, needs, false);
		vector_add(&side->files, loads);
		loads_add(&side->all, loads);
		if (is_in_set(needs))
			loads_add(&side->sets, loads);
	}
}

static bool stopped_loading(const struct loads *before, const struct loads *after)
{
	return before->loads_kernel && !after->loads_kernel && after->lacks_kernel;
}

// Containers have no names. So some are taken to have moved when fewer load and more lack: either
// the same number, or required ones. New code for other GPUs is then no loss.
static bool some_moved(const struct loads *before, const struct loads *after)
{
	return after->loaded < before->loaded && after->lacking > before->lacking &&
	       (after->loaded + after->lacking == before->loaded + before->lacking ||
		after->required_lacking > before->required_lacking);
}

static bool file_lost_code(const struct side *before, const struct side *after,
			   const struct host_file *old, const struct host_file *new)
{
	struct loads had = loads_of(before, old);
	struct loads has = loads_of(after, new);
	if (stopped_loading(&had, &has))
		return true;
	if (!had.loads_kernel || !has.lacks_kernel || has.lacking <= had.lacking)
		return false;
	had = count_loads(before, needs_of(before, old), true);
	has = count_loads(after, needs_of(after, new), true);
	return some_moved(&had, &has);
}

static bool has_new_target_for_gpu(const struct side *before, const struct side *after)
{
	vector_each (target, &after->targets)
		if (!target_list_has(&before->targets, *target) &&
		    target_fit(*target, after->platform.sm) == FIT_YES)
			return true;
	return false;
}

static bool keeps_a_target(const struct side *after, const struct file_requirements *needs,
			   const struct requirement *row)
{
	entries_each (entry, needs->file, requirement_container(needs, row))
		if (target_list_has(&after->targets, entry->target))
			return true;
	return false;
}

// Whether the file is now built for a target that serves the GPU, and that its own code lacked.
static bool was_retargeted(const struct side *before, const struct side *after,
			   const struct file_requirements *old)
{
	AUTO_FREE target_list had = {0};
	list_own_targets(before, old, &had);
	const target_list *has =
		old->file->place ? map_find(&after->by_place, bytes_of(old->file->place)) : NULL;
	if (!has)
		return false;
	vector_each (target, has)
		if (!target_list_has(&had, *target) &&
		    target_fit(*target, after->platform.sm) == FIT_YES)
			return true;
	return false;
}

// A source file that was built for one target alone vanishes with that target.
// NVIDIA's code that is no longer bundled or linked in is now expected from outside.
static bool has_vanished_code(const struct side *before, const struct side *after,
			      const struct file_requirements *needs)
{
	vector_each (row, &needs->rows)
		if (!needs->library.is_nvidias && !row->shape.is_nvidias &&
		    is_watched(needs, row) && !keeps_a_target(after, needs, row) &&
		    image_choose(needs->file, requirement_container(needs, row), &before->platform)
				    .outcome <= OUTCOME_JIT &&
		    !was_retargeted(before, after, needs) &&
		    count_with_kernels(before->wants, needs->file, &row->containers, 1))
			return true;
	return false;
}

// Puts each file that lost code into `losers`, at its row of the pairing. Returns whether any did.
static bool find_losers(const struct side *before, const struct side *after,
			const struct pairing *pairing, size_t column,
			const struct host_file **losers)
{
	bool sets_lost = stopped_loading(&before->sets, &after->sets) ||
			 some_moved(&before->sets, &after->sets);
	bool may_have_vanished =
		after->all.loaded < before->all.loaded && !has_new_target_for_gpu(before, after);
	bool any = false;
	for (size_t row = 0; row < pairing_rows(pairing); row++) {
		const struct host_file *old = pairing_row(pairing, row)[0];
		const struct host_file *new = pairing_row(pairing, row)[column];
		if (!old || (any && losers[row]))
			continue;
		if (new && (sets_lost || !is_in_set(needs_of(after, new))) &&
		    file_lost_code(before, after, old, new))
			losers[row] = new;
		else if (may_have_vanished &&
			 has_vanished_code(before, after, needs_of(before, old)))
			losers[row] = old;
		else
			continue;
		any = true;
	}
	return any;
}

static bool only_lost_targets(const struct side *before, const struct side *after)
{
	vector_each (target, &after->targets)
		if (!target_list_has(&before->targets, *target))
			return false;
	return after->targets.count < before->targets.count;
}

// Without a new target, a GPU can be gained by removing the file that failed on it.
static void find_obstacles(const struct side *before, const struct pairing *pairing, size_t column,
			   bool *is_obstacle)
{
	for (size_t row = 0; row < pairing_rows(pairing); row++) {
		const struct host_file *old = pairing_row(pairing, row)[0];
		if (!old || pairing_row(pairing, row)[column] || is_obstacle[row])
			continue;
		const struct file_requirements *needs = needs_of(before, old);
		struct loads had = loads_of(before, old);
		is_obstacle[row] = !file_is_excused(needs) && !is_in_set(needs) &&
				   had.lacks_kernel && had.required_lacking;
	}
}

// GPU_CHANGES for none.
static enum gpu_change change_of(const struct side *before, const struct side *after,
				 enum verdict old, enum verdict new)
{
	bool loads_as_much = before->all.lacking == after->all.lacking &&
			     before->all.loaded == after->all.loaded;
	bool is_narrowed = only_lost_targets(before, after);
	// The verdicts may then differ only by what an old snapshot does not say, or because the
	// rules read other roles into fewer targets.
	if (loads_as_much && before->all.native == after->all.native &&
	    (is_narrowed ||
	     ((model_lacks(before->requirements->model) ^ model_lacks(after->requirements->model)) &
	      LACKS_LINKS)))
		return GPU_CHANGES;
	if (verdict_is_yes(old) && !verdict_is_yes(new))
		return loads_as_much && is_narrowed ? GPU_NOW_JIT : GPU_LOST;
	if (before->all.loads_kernel && !after->all.loads_kernel)
		return GPU_LOST;
	// A verdict can also get better because code was excused, or went away with its target.
	if (!verdict_is_yes(old) && verdict_is_yes(new))
		return after->all.loaded > before->all.loaded || !is_narrowed ? GPU_GAINED
									      : GPU_CHANGES;
	if (old == new || !verdict_is_yes(new))
		return GPU_CHANGES;
	return new == VERDICT_JIT ? GPU_NOW_JIT : GPU_NOW_NATIVE;
}

bool has_machine_for(const struct model *model, uint32_t sm)
{
	vector_each (file, &model->files)
		if (file->entries.count && !cpu_is_x86(file->cpu) && file->cpu)
			return true;
	vector_each (file, &model->files)
		if (cpu_is_x86(file->cpu))
			return architecture_of(sm)->machines == ANY_MACHINE;
	return true;
}

void support_compare(const struct support *before, const struct support *after,
		     const struct pairing *pairing, size_t column, struct wants *wants,
		     struct gpu_changes *changes)
{
	AUTO(side_release) struct side first = side_of(before, wants);
	AUTO(side_release) struct side second = side_of(after, wants);
	AUTO_FREE const struct host_file **losers =
		memory_array(pairing_rows(pairing), sizeof(const struct host_file *));
	AUTO_FREE bool *is_obstacle = memory_array(pairing_rows(pairing), sizeof(bool));
	if (!losers || !is_obstacle || !before->requirements->model->knows_builds ||
	    memory_ran_out())
		return;
	for (size_t i = 0; i < before->gpus.count; i++) {
		const struct gpu_support *old = &before->gpus.items[i];
		const struct gpu_support *new = &after->gpus.items[i];
		if (!has_machine_for(before->requirements->model, old->sm) &&
		    !has_machine_for(after->requirements->model, old->sm))
			continue;
		if (old->has_driver && new->has_driver && old->oldest_driver != new->oldest_driver)
			vector_add(&changes->drivers,
				   (struct driver_change){old->sm, old->oldest_driver,
							  new->oldest_driver});
		if (old->is_beyond_driver)
			continue;
		side_set_gpu(&first, old->sm);
		side_set_gpu(&second, old->sm);
		enum gpu_change change = change_of(&first, &second, old->verdict, new->verdict);
		if (change != GPU_LOST && find_losers(&first, &second, pairing, column, losers))
			change = GPU_LOST;
		if (change == GPU_GAINED && has_new_target_for_gpu(&first, &second))
			changes->has_gain_by_target = true;
		else if (change == GPU_GAINED)
			find_obstacles(&first, pairing, column, is_obstacle);
		if (change != GPU_CHANGES)
			vector_add(&changes->of[change], old->sm);
	}
	for (size_t row = 0; row < pairing_rows(pairing); row++) {
		if (losers[row])
			vector_add(&changes->losers, losers[row]);
		if (is_obstacle[row])
			vector_add(&changes->obstacles, pairing_row(pairing, row)[0]);
	}
}

void gpu_changes_release(struct gpu_changes *changes)
{
	array_each (list, changes->of)
		free(list->items);
	free(changes->losers.items);
	free(changes->obstacles.items);
	free(changes->drivers.items);
	*changes = (struct gpu_changes){0};
}
