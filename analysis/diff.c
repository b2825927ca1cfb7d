#include "analysis/diff.h"

#include "scan/kernels.h"

// Every GPU needs the PTX of a general container that has no cubin.
static unsigned floor_of_lone_ptx(const struct host_file *file, const struct roles *roles,
				  const struct selection *selection)
{
	unsigned floor = 0;
	if (roles->any_is_enough || roles->library.is_optional)
		return 0;
	vector_each (index, &roles->general) {
		const struct container *container = &file->containers.items[*index];
		struct entry_span entries = container_entries(file, container);
		if (container_has_kind(file, container, KIND_CUBIN))
			continue;
		vector_each (entry, &entries)
			if (entry->target.kind == KIND_PTX &&
			    selection_has(selection, entry->target))
				floor = MAX(floor,
					    entry_driver_need(entry, &(struct driver){0}).cuda);
	}
	return floor;
}

// PTX can need a newer driver than the cubins beside it, but only on GPUs that use it.
static unsigned floor_of(const struct inventory *inventory, const struct selection *selection)
{
	unsigned for_cubins = 0;
	unsigned for_ptx = 0;
	bool has_cubin = false;
	vector_each (file, &inventory->files)
		vector_each (entry, &file->entries) {
			unsigned needed = entry_driver_need(entry, &(struct driver){0}).cuda;
			if (!selection_has(selection, entry->target))
				continue;
			has_cubin |= entry->target.kind == KIND_CUBIN;
			if (entry->target.kind == KIND_CUBIN)
				for_cubins = MAX(for_cubins, needed);
			if (entry->target.kind == KIND_PTX)
				for_ptx = MAX(for_ptx, needed);
		}
	return has_cubin ? for_cubins : for_ptx;
}

static void describe_build(struct diff *diff, struct inventory *inventory, struct build *build)
{
	const struct diff_request *request = &diff->request;
	AUTO_JUDGE judge = {0};
	judge_create(inventory, request->roles, &judge);
	build->reach = reach_of(&judge, NULL);
	build->cuda_floor = floor_of(inventory, request->selection);
	for (size_t i = 0; judge.roles && i < inventory->files.count; i++) {
		unsigned floor = floor_of_lone_ptx(&inventory->files.items[i], &judge.roles[i],
						   request->selection);
		build->cuda_floor = MAX(build->cuda_floor, floor);
	}
	build->is_whole = true;
	vector_each (file, &inventory->files) {
		AUTO_FREE index_list entries = {0};
		if (request->with_kernels) {
			selection_list(request->selection, file, &entries);
			kernels_load(inventory, file, &entries, DETAIL_CODE);
		}
		coverage_add(&build->coverage, file, request->selection);
		build->is_whole &= !file->problems.count;
	}
	vector_each (row, &build->coverage.targets)
		target_list_add(&diff->targets, row->target);
}

// With kernels, their hashes speak for the code, and sizes would only add noise from names.
static bool same_coverage(const struct coverage *a, const struct coverage *b, bool with_kernels)
{
	if (a->targets.count != b->targets.count ||
	    memcmp(a->codecs, b->codecs, sizeof(a->codecs)) != 0 ||
	    a->isa.oldest != b->isa.oldest || a->isa.newest != b->isa.newest ||
	    a->toolkit.newest != b->toolkit.newest)
		return false;
	for (size_t i = 0; i < a->targets.count; i++) {
		const struct target_coverage *left = &a->targets.items[i];
		const struct target_coverage *right = &b->targets.items[i];
		bool is_hashed =
			with_kernels && !left->obfuscated_entries && !right->obfuscated_entries &&
			(left->target.kind == KIND_CUBIN || kind_is_ptx_text(left->target.kind));
		if (!target_equal(left->target, right->target) || left->entries != right->entries ||
		    left->containers != right->containers ||
		    (!is_hashed && (left->stored_bytes != right->stored_bytes ||
				    left->decoded_bytes != right->decoded_bytes)))
			return false;
	}
	return true;
}

static uint64_t hash_opaque(const struct host_file *file, const struct selection *selection)
{
	uint64_t sum = 0;
	vector_each (entry, &file->entries)
		sum += selection_has(selection, entry->target) ? stored_hash_of(file, entry) : 0;
	return sum;
}

static bool has_kernel_change(const struct kernel_diff *kernels, const struct host_file *file)
{
	const kernel_change_list *lists[] = {&kernels->changed, &kernels->added, &kernels->removed};
	array_each (list, lists)
		vector_each (change, *list)
			if (change->file == file)
				return true;
	return false;
}

enum library_status diff_library(const struct diff *diff, size_t row, size_t build)
{
	const struct host_file *old = pairing_row(&diff->pairing, row)[0];
	const struct host_file *new = pairing_row(&diff->pairing, row)[build];
	if (!old && !new)
		return LIBRARY_SAME;
	if ((old ? old->problems.count : !diff->builds[0].is_whole) ||
	    (new ? new->problems.count : !diff->builds[build].is_whole))
		return LIBRARY_UNREAD;
	AUTO_COVERAGE before = {0};
	AUTO_COVERAGE after = {0};
	const struct selection *selection = diff->request.selection;
	if (old)
		coverage_add(&before, old, selection);
	if (new)
		coverage_add(&after, new, selection);
	if (!before.targets.count && !after.targets.count)
		return LIBRARY_SAME; // in all that was selected
	if (!old || !new)
		return old ? LIBRARY_REMOVED : LIBRARY_ADDED;
	bool with_kernels = diff->request.with_kernels;
	bool is_same =
		(before.containers == after.containers || !selection_is_everything(selection)) &&
		same_coverage(&before, &after, with_kernels) &&
		(!with_kernels || hash_opaque(old, selection) == hash_opaque(new, selection)) &&
		!has_kernel_change(&diff->builds[build].kernels, new);
	return is_same ? LIBRARY_SAME : LIBRARY_CHANGED;
}

static void compare_with_first(struct diff *diff, size_t index)
{
	const struct build *first = &diff->builds[0];
	struct build *build = &diff->builds[index];
	bool both_whole = first->is_whole && build->is_whole;
	vector_each (target, &diff->targets) {
		const struct target_coverage *before = coverage_find(&first->coverage, *target);
		const struct target_coverage *after = coverage_find(&build->coverage, *target);
		if (before && !after && build->is_whole)
			vector_add(&build->removed, *target);
		if (after && !before && first->is_whole)
			vector_add(&build->added, *target);
		// In all containers on both sides is the same coverage, however many there are.
		if (before && after && both_whole && before->containers != after->containers &&
		    (before->containers < first->coverage.containers ||
		     after->containers < build->coverage.containers))
			vector_add(&build->coverage_changed, *target);
	}
	if (both_whole)
		reach_compare(&first->reach, &build->reach, &build->gpus);
	if (diff->request.with_kernels)
		kernel_diff_make(&diff->pairing, index, diff->request.selection, &build->kernels);

	build->differs = build->added.count || build->removed.count ||
			 !kernel_diff_is_empty(&build->kernels);
	array_each (list, build->gpus.of)
		build->differs |= list->count && selection_is_everything(diff->request.selection);
	for (size_t row = 0; row < pairing_rows(&diff->pairing) && !build->differs; row++) {
		enum library_status status = diff_library(diff, row, index);
		build->differs = status != LIBRARY_SAME && status != LIBRARY_UNREAD;
	}
}

void diff_make(struct inventory *inventories, size_t count, const struct diff_request *request,
	       struct diff *diff)
{
	*diff = (struct diff){.request = *request,
			      .inventories = inventories,
			      .builds = memory_array(count, sizeof(struct build))};
	if (!diff->builds)
		return;
	diff->count = count;
	for (size_t i = 0; i < count; i++)
		describe_build(diff, &inventories[i], &diff->builds[i]);
	pairing_make(inventories, count, &diff->pairing);
	for (size_t i = 1; i < count && !memory_ran_out(); i++)
		compare_with_first(diff, i);
}

void diff_release(struct diff *diff)
{
	for (size_t i = 0; i < diff->count; i++) {
		struct build *build = &diff->builds[i];
		coverage_release(&build->coverage);
		free(build->added.items);
		free(build->removed.items);
		free(build->coverage_changed.items);
		gpu_changes_release(&build->gpus);
		kernel_diff_release(&build->kernels);
	}
	free(diff->builds);
	free(diff->targets.items);
	free(diff->pairing.cells.items);
}
