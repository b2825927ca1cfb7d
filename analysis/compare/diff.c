#include "analysis/compare/diff.h"

static unsigned floor_of_selected(const struct diff_request *request, const struct support *support,
				  struct wants *wants)
{
	const struct model *model = support->requirements->model;
	AUTO_FREE target_list others = {0};
	AUTO_SUPPORT selected = {0};
	if (selection_is_everything(request->selection))
		return support->driver_floor;
	vector_each (file, &model->files)
		vector_each (entry, &file->entries)
			if (!selection_has(request->selection, entry->target))
				target_list_add(&others, entry->target);
	support_make(support->requirements, (struct platform){.without = &others}, wants,
		     &selected);
	return selected.driver_floor;
}

static bool is_in_package(const struct node *node)
{
	return node->kind == NODE_MEMBER &&
	       !(node->in_static_library && node->parent->kind == NODE_FILE);
}

// A folder of libraries will be packed before it is shipped, so its size says nothing.
static void measure_build(struct compared_build *build)
{
	const struct model *model = build->model;
	uint64_t on_disk = model->operands.count ? model->operands.items->tally.disk_bytes : 0;
	bool is_one_file = model->files.count;
	bool is_packed = true;
	vector_each (file, &model->files) {
		const struct node *top = node_above(file->node, NODE_FILE);
		is_one_file &=
			top && top->parent->kind == NODE_OPERAND && !host_file_is_saved(file);
		is_packed &= is_in_package(file->node) ||
			     (model->files.count == 1 && file->node->parent->kind == NODE_OPERAND);
	}
	build->package_bytes = is_packed ? model_package_bytes(model) : 0;
	if (model->files.count && host_file_is_saved(model->files.items))
		build->shipped_bytes = build->package_bytes;
	else if (build->package_bytes || is_one_file)
		build->shipped_bytes = MAX(build->package_bytes, on_disk);
	else if (model->files.count == 1 && model->files.items->node->kind == NODE_STREAM)
		build->shipped_bytes = model->files.items->size;
}

static struct size_request size_request_of(const struct diff_request *request)
{
	return (struct size_request){.grouping = request->grouping,
				     .selection = request->selection};
}

// For a gate on figures, a snapshot without them is no error: the gate cannot tell.
static bool only_lacks_figures(const struct diff_request *request, const struct model *model)
{
	vector_each (file, &model->files)
		if (host_file_is_saved(file) && file->entries.count &&
		    !kernels_of(file, file->entries.items))
			return memchr(request->chosen + MORE_REGISTERS, true,
				      CONDITIONS - MORE_REGISTERS);
	return false;
}

static void describe_build(struct diff *diff, const struct rules *rules, struct wants *wants,
			   struct compared_build *build)
{
	const struct diff_request *request = diff->request;
	requirements_make(build->model, rules, wants, &build->requirements);
	support_make(&build->requirements, (struct platform){.driver = request->driver}, wants,
		     &build->support);
	build->driver_floor = floor_of_selected(request, &build->support, wants);
	build->is_whole = model_is_complete(build->model);
	if (request->with_kernels && !only_lacks_figures(request, build->model))
		selection_want(request->selection, build->model, WANT_CODE, wants);
	struct size_request sizes = size_request_of(request);
	if (!request->with_kernels)
		sizes_want(build->model, &sizes, wants);
	measure_build(build);
	vector_each (file, &build->model->files)
		coverage_add(&build->coverage, file, request->selection);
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

static uint64_t hash_obfuscated(const struct host_file *file, const struct selection *selection)
{
	uint64_t sum = 0;
	vector_each (entry, &file->entries)
		sum += selection_has(selection, entry->target) ? stored_hash_of(file, entry) : 0;
	return sum;
}

static enum library_status library_status_of(const struct diff *diff, size_t row, size_t build)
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
	const struct selection *selection = diff->request->selection;
	if (old)
		coverage_add(&before, old, selection);
	if (new)
		coverage_add(&after, new, selection);
	if (!before.targets.count && !after.targets.count)
		return LIBRARY_SAME; // in all that was selected
	if (!old || !new)
		return old ? LIBRARY_REMOVED : LIBRARY_ADDED;
	bool with_kernels = diff->request->with_kernels;
	bool is_same =
		(before.containers == after.containers || !selection_is_everything(selection)) &&
		same_coverage(&before, &after, with_kernels) &&
		(!with_kernels ||
		 hash_obfuscated(old, selection) == hash_obfuscated(new, selection)) &&
		!kernel_diff_has_row(&diff->builds[build].kernels, row);
	return is_same ? LIBRARY_SAME : LIBRARY_CHANGED;
}

static void compare_with_first(struct diff *diff, size_t index, struct wants *wants)
{
	const struct compared_build *first = &diff->builds[0];
	struct compared_build *build = &diff->builds[index];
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
		support_compare(&first->support, &build->support, &diff->pairing, index, wants,
				&build->gpus);
}

static void compare_libraries(struct diff *diff)
{
	for (size_t row = 0; row < pairing_rows(&diff->pairing); row++)
		for (size_t i = 0; i < diff->count; i++) {
			const struct host_file *file = pairing_row(&diff->pairing, row)[i];
			AUTO_COVERAGE coverage = {0};
			if (file)
				coverage_add(&coverage, file, diff->request->selection);
			struct library_cell cell = {i ? library_status_of(diff, row, i)
						      : LIBRARY_SAME,
						    coverage.stored_bytes};
			diff->builds[i].differs |=
				cell.status != LIBRARY_SAME && cell.status != LIBRARY_UNREAD;
			vector_add(&diff->libraries, cell);
		}
}

// Those that one side lacks come first, then the largest changes.
static int compare_rows(const void *a, const void *b)
{
	const struct library_row *left = a;
	const struct library_row *right = b;
	return IN_TURN(COMPARE(right->status, left->status), COMPARE(right->change, left->change),
		       COMPARE(left->row, right->row));
}

static void rank_libraries(struct diff *diff)
{
	for (size_t row = 0; row < pairing_rows(&diff->pairing) && !memory_ran_out(); row++) {
		uint64_t before = diff_library(diff, row, 0)->stored_bytes;
		uint64_t after = diff_library(diff, row, diff->count - 1)->stored_bytes;
		struct library_row ranked = {row, LIBRARY_SAME,
					     MAX(before, after) - MIN(before, after)};
		for (size_t i = diff->count - 1; i && ranked.status == LIBRARY_SAME; i--)
			ranked.status = diff_library(diff, row, i)->status;
		diff->differing += ranked.status != LIBRARY_SAME;
		vector_add(&diff->ranked, ranked);
	}
	vector_sort(&diff->ranked, compare_rows);
}

static void find_quiet_targets(struct diff *diff)
{
	vector_each (target, &diff->targets) {
		bool is_quiet = true;
		for (size_t i = 0; i < diff->count; i++)
			is_quiet &= coverage_find(&diff->builds[i].coverage, *target) &&
				    !target_list_has(&diff->builds[i].coverage_changed, *target);
		if (is_quiet && vector_add(&diff->quiet, *target))
			for (size_t i = 0; i < diff->count; i++)
				diff->builds[i].quiet_bytes +=
					coverage_find(&diff->builds[i].coverage, *target)
						->stored_bytes;
	}
}

static bool raises_a_driver(const struct compared_build *first, const struct compared_build *build,
			    const struct selection *selection)
{
	vector_each (change, &build->gpus.drivers)
		if (change->after > change->before && selection_is_everything(selection))
			return true;
	return build->driver_floor > first->driver_floor;
}

static void apply_gate(struct diff *diff, struct compared_build *build)
{
	const struct diff_request *request = diff->request;
	const struct compared_build *first = diff->builds;
	double allowed = (double)first->coverage.stored_bytes * (1 + request->growth_percent / 100);
	const bool holds[CONDITIONS] = {[LOST_GPU] = build->gpus.of[GPU_LOST].count,
					[DRIVER_FLOOR] =
						raises_a_driver(first, build, request->selection),
					[GROWTH] = (double)build->coverage.stored_bytes > allowed,
					[NOW_JIT] = build->gpus.of[GPU_NOW_JIT].count,
					[REMOVED_TARGET] = build->removed.count,
					[REMOVED_KERNEL] = build->kernels.removed.count,
					[OVER_SIZE] = build->shipped_bytes > request->size_limit};
	const bool is_unknown[CONDITIONS] = {
		[REMOVED_KERNEL] = build->kernels.uncompared, [OVER_SIZE] = !build->shipped_bytes};
	for (enum condition i = 0; i < CONDITIONS; i++) {
		bool is_measure = i >= MORE_REGISTERS;
		build->violates[i] =
			request->chosen[i] &&
			(is_measure ? build->kernels.worse[measure_for(i)].count : holds[i]);
		diff->cannot_tell[i] |=
			request->chosen[i] &&
			(is_measure ? build->kernels.lacks[measure_for(i)] : is_unknown[i]);
		diff->is_violated |= build->violates[i];
	}
}

static void conclude(struct diff *diff)
{
	const struct diff_request *request = diff->request;
	diff->is_whole = diff->builds[0].is_whole;
	for (struct compared_build *build = diff->builds + 1; build < diff->builds + diff->count;
	     build++) {
		build->differs |= build->added.count || build->removed.count ||
				  !kernel_diff_is_empty(&build->kernels);
		array_each (list, build->gpus.of)
			build->differs |=
				list->count && selection_is_everything(request->selection);
		if (request->patterns.count)
			build->differs = !kernel_diff_is_empty(&build->kernels);
		diff->differs |= build->differs;
		diff->is_whole &= build->is_whole;
		vector_each (counts, &build->kernels.targets)
			diff->is_whole &= !counts->is_incomplete || !request->is_gate;
		apply_gate(diff, build);
	}
	if (request->is_gate ? diff->is_violated : diff->differs)
		diff->conclusion = CONCLUSION_NO;
	else if (!diff->is_whole || memchr(diff->cannot_tell, true, CONDITIONS))
		diff->conclusion = CONCLUSION_CANNOT_TELL;
}

void diff_make(const model_list *models, const struct diff_request *request, struct wants *wants,
	       struct diff *diff)
{
	struct rules rules = request->rules;
	*diff = (struct diff){.request = request,
			      .models = *models,
			      .builds = memory_array(models->count, sizeof(*diff->builds))};
	if (!diff->builds)
		return;
	diff->count = models->count;
	vector_each (model, models)
		diff->lacks |= model_lacks(*model);
	rules.ignores_runtime_links = diff->lacks & LACKS_LINKS;
	for (size_t i = 0; i < diff->count; i++) {
		diff->builds[i].model = models->items[i];
		describe_build(diff, &rules, wants, &diff->builds[i]);
	}
	pairing_make(models, &diff->pairing);
	for (size_t i = 1; i < diff->count && !memory_ran_out(); i++)
		compare_with_first(diff, i, wants);
	// The rest wants nothing, and is too costly to do in every round.
	if (wants_any(wants, models->items[0]) || memory_ran_out())
		return;
	for (size_t i = 1; i < diff->count && request->with_kernels; i++) {
		struct kernel_choice choice = {request->selection, request->patterns,
					       request->demangling};
		kernel_diff_make(models, &diff->pairing, i, &choice, &diff->builds[i].kernels);
		kernel_diff_rank(&diff->builds[i].kernels,
				 request->keeps_all_rows || (choice.patterns.count && !request->top)
					 ? SIZE_MAX
					 : request->top);
	}
	if (request->grouping != SIZE_BY_TARGET) {
		size_diff_make(models, size_request_of(request), request->demangling, &diff->sizes);
		size_diff_fold(&diff->sizes, models->count,
			       request->keeps_all_rows ? SIZE_MAX : request->top);
	}
	compare_libraries(diff);
	rank_libraries(diff);
	find_quiet_targets(diff);
	conclude(diff);
}

void diff_release(struct diff *diff)
{
	for (size_t i = 0; i < diff->count; i++) {
		struct compared_build *build = &diff->builds[i];
		coverage_release(&build->coverage);
		support_release(&build->support);
		requirements_release(&build->requirements);
		free(build->added.items);
		free(build->removed.items);
		free(build->coverage_changed.items);
		gpu_changes_release(&build->gpus);
		kernel_diff_release(&build->kernels);
	}
	size_diff_release(&diff->sizes);
	free(diff->builds);
	free(diff->targets.items);
	free(diff->pairing.cells.items);
	free(diff->libraries.items);
	free(diff->ranked.items);
	free(diff->quiet.items);
	*diff = (struct diff){0};
}
