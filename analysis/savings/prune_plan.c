#include "analysis/savings/prune_plan.h"

#include "base/text.h"

typedef VECTOR(struct answer) answer_list;

struct planning {
	const struct baseline *baseline;
	const struct prune_request *request;
	answer_list kept; // for the GPUs to keep, without the targets to drop
	// For every GPU, if there are none to keep.
	answer_list before, after;
};

static void planning_release(struct planning *planning)
{
	answer_list *lists[] = {&planning->kept, &planning->before, &planning->after};
	array_each (list, lists) {
		vector_each (answer, *list)
			answer_release(answer);
		free((*list)->items);
	}
}

static bool may_shrink(const struct container *container)
{
	return container->placement == PLACED_REGISTERED ||
	       container->placement == PLACED_RELOCATABLE;
}

static enum sparing sparing_of(const struct host_file *file)
{
	const struct known_library *known = known_library(host_file_name(file));
	const struct node *node = file->node;
	bool has_container = false;
	vector_each (container, &file->containers)
		has_container |= may_shrink(container);
	if (known->is_nvidias || known->wheel ||
	    (file->build && text_starts_with(file->build->name, "nvidia")))
		return SPARED_NVIDIAS;
	if (node->in_static_library || file->loading.is_object || file->format == BINARY_COFF)
		return SPARED_UNLINKED;
	if (file->loading.is_signed)
		return SPARED_SIGNED;
	if (node->kind == NODE_MEMBER &&
	    (node->parent->kind == NODE_MEMBER || !text_ends_with(node->parent->name, ".whl")))
		return SPARED_PACKAGED;
	bool is_known = file->format == BINARY_ELF || file->format == BINARY_PE ||
			file->format == BINARY_FATBIN;
	return has_container && is_known && !file->loading.lacks_wrappers ? SPARED_NOT
									  : SPARED_FORM;
}

bool model_can_be_pruned(const struct model *model)
{
	vector_each (file, &model->files)
		if (!sparing_of(file) && !host_file_is_saved(file))
			return true;
	return false;
}

static bool has_cubin_for(const struct host_file *file, const struct container *container,
			  const struct platform *platform)
{
	return image_choose(file, container, platform).outcome == OUTCOME_NATIVE;
}

// Where a device link left a GPU without a cubin, the driver links again from the inputs' PTX.
static bool may_be_relinked(const struct host_file *file, const struct platform *platform)
{
	vector_each (container, &file->containers)
		if (container->entry_count && container_may_be_linked(file, container) &&
		    !has_cubin_for(file, container, platform))
			return true;
	return false;
}

// Every cubin that could serve stays, since libraries choose among them in their own ways.
static void keep_for(const struct host_file *file, const struct platform *platform, uint8_t *fates)
{
	bool is_relinked = may_be_relinked(file, platform);
	vector_each (container, &file->containers) {
		bool needs_ptx = !has_cubin_for(file, container, platform) ||
				 (is_relinked && !container_is_loadable(container));
		entries_each (entry, file, container) {
			bool is_cubin = entry->target.kind == KIND_CUBIN;
			if ((!is_cubin && entry->target.kind != KIND_PTX) ||
			    ((is_cubin || needs_ptx) && entry_fit(entry, platform) != FIT_NO))
				fates[entry_index(file, entry)] = ENTRY_KEPT;
		}
	}
}

// The members of a group share one stream, and an index may count its neighbours.
static void keep_together(const struct host_file *file, const struct container *container,
			  uint8_t *fates)
{
	bool is_fixed = !may_shrink(container) || container_has_kind(file, container, KIND_INDEX);
	entries_each (entry, file, container)
		if (is_fixed)
			fates[entry_index(file, entry)] = ENTRY_KEPT;
	size_t end = (size_t)container->first_entry + container->entry_count;
	for (size_t first = container->first_entry, next; first < end; first = next) {
		bool keeps_any = false;
		for (next = first; next < end && file->entries.items[next].payload_offset ==
							 file->entries.items[first].payload_offset;
		     next++)
			keeps_any |= fates[next] != ENTRY_DROPPED;
		if (keeps_any && next > first + 1)
			memset(fates + first, ENTRY_KEPT, next - first);
	}
}

// The GPUs before Maxwell never got a driver that knows zstd.
static bool gains_by_zstd(const struct entry *entry)
{
	const struct architecture *architecture = architecture_of(entry->target.sm);
	bool is_too_old = entry->target.kind == KIND_CUBIN && architecture &&
			  architecture->last_driver && architecture->last_driver < ZSTD_NEEDS_CUDA;
	return entry_is_readable_code(entry) && entry->codec < CODEC_ZSTD && !entry->group_bytes &&
	       !is_too_old;
}

static void choose_fates(const struct planning *planning, const struct host_file *file,
			 uint8_t *fates)
{
	memset(fates, planning->kept.count ? ENTRY_DROPPED : ENTRY_KEPT, file->entries.count);
	vector_each (answer, &planning->kept)
		keep_for(file, &answer->platform, fates);
	vector_each (entry, &file->entries) {
		uint8_t *fate = &fates[entry_index(file, entry)];
		if (target_list_has(&planning->request->dropped, entry->target))
			*fate = ENTRY_DROPPED;
		else if (*fate == ENTRY_KEPT && planning->request->compresses &&
			 gains_by_zstd(entry))
			*fate = ENTRY_COMPRESSED;
	}
	vector_each (container, &file->containers)
		keep_together(file, container, fates);
}

static void spare_nvidias(struct file_plan *plan, struct wants *wants)
{
	const struct host_file *file = plan->file;
	vector_each (container, &file->containers) {
		uint8_t *fates = plan->fates + container->first_entry;
		if (bytes_leading_zeros((struct bytes){fates, container->entry_count}) ==
		    container->entry_count)
			continue;
		holds_kernel(wants, file, (size_t)(container - file->containers.items));
		if (container->is_nvidias == FACT_YES) {
			memset(fates, ENTRY_KEPT, container->entry_count);
			plan->nvidias_containers++;
		}
	}
}

static bool has_emptied(const struct file_plan *plan)
{
	vector_each (container, &plan->file->containers) {
		bool keeps_any = !container->entry_count;
		entries_each (entry, plan->file, container)
			keeps_any |= plan->fates[entry_index(plan->file, entry)] != ENTRY_DROPPED;
		if (!keeps_any)
			return true;
	}
	return false;
}

// It adds to what an earlier mark says. `index` is the file's, in the model.
static void make_mark(const struct planning *planning, size_t index, struct file_plan *plan)
{
	const struct pruning *earlier = &plan->file->pruning;
	size_t build = planning->baseline->requirements.files.items[index].build;
	bool is_emptied = has_emptied(plan);
	plan->mark.scope =
		planning->kept.count || earlier->scope == PRUNED_FOR ? PRUNED_FOR : PRUNED_OF;
	vector_each (answer, &planning->kept) {
		const struct file_verdict *result = &answer->files.items[index];
		pruning_add(&plan->mark, answer->platform.sm,
			    result->has_kernels && result->verdict > VERDICT_UNCERTAIN);
	}
	for (size_t i = 0; i < MIN(planning->before.count, planning->after.count); i++) {
		uint32_t sm = planning->before.items[i].platform.sm;
		enum verdict before = planning->before.items[i].builds.items[build].verdict;
		enum verdict after = planning->after.items[i].builds.items[build].verdict;
		bool is_lost = pruning_excludes(earlier, sm) ||
			       (!verdict_is_yes(after) && (after > before || is_emptied));
		const struct pruned_gpu *listed = pruning_find(earlier, sm);
		if (is_lost == (plan->mark.scope == PRUNED_OF))
			pruning_add(&plan->mark, sm, listed && listed->was_unserved);
	}
}

static void plan_file(const struct planning *planning, size_t index, bool is_packed,
		      struct file_plan *plan)
{
	const struct host_file *file = plan->file;
	plan->sparing = sparing_of(file);
	plan->mark = file->pruning;
	if (!(plan->fates = memory_array(file->entries.count, 1)))
		return;
	choose_fates(planning, file, plan->fates);
	bool is_idle = bytes_leading_zeros((struct bytes){plan->fates, file->entries.count}) ==
		       file->entries.count;
	if (plan->sparing) {
		plan->sparing =
			is_idle && plan->sparing != SPARED_FORM ? SPARED_NOT : plan->sparing;
		memset(plan->fates, ENTRY_KEPT, file->entries.count);
		return;
	}
	spare_nvidias(plan, planning->baseline->wants);
	vector_each (entry, &file->entries) {
		enum entry_fate fate = plan->fates[entry_index(file, entry)];
		plan->compressed += fate == ENTRY_COMPRESSED;
		plan->dropped += fate == ENTRY_DROPPED;
		if (fate == ENTRY_DROPPED)
			cost_add(&plan->saving, entry_cost(file, entry, is_packed));
	}
	if (plan->dropped) {
		plan->mark = (struct pruning){0};
		make_mark(planning, index, plan);
	}
}

static bool add_answer(answer_list *list, const struct planning *planning, struct platform platform)
{
	if (!vector_add(list, (struct answer){0}))
		return false;
	answer_make(&planning->baseline->requirements, platform, planning->baseline->wants,
		    vector_last(list));
	return true;
}

static void judge_gpu(struct planning *planning, const struct gpu *gpu, struct prune_plan *plan)
{
	const struct prune_request *request = planning->request;
	struct platform platform = {gpu->sm, request->driver, gpu_has_arm_host(gpu),
				    .without = request->dropped.count ? &request->dropped : NULL};
	if (!add_answer(&planning->kept, planning, platform))
		return;
	const struct answer *answer = vector_last(&planning->kept);
	unsigned ceiling = platform_ceiling(&answer->platform);
	plan->refuses_zstd |= request->compresses && ceiling && ceiling < ZSTD_NEEDS_CUDA;
	if (!verdict_is_yes(answer->verdict) && answer->verdict > plan->refused_verdict) {
		plan->refused = gpu;
		plan->refused_verdict = answer->verdict;
	}
}

static void judge(struct planning *planning, struct prune_plan *plan)
{
	const struct prune_request *request = planning->request;
	plan->refuses_zstd = request->compresses && request->driver.cuda &&
			     request->driver.cuda < ZSTD_NEEDS_CUDA;
	vector_each (question, request->gpus)
		vector_each (gpu, &question->meanings)
			judge_gpu(planning, gpu, plan);
	if (planning->kept.count || !request->dropped.count)
		return;
	drop_make(planning->baseline, &request->dropped, &plan->drop);
	plan->loses_all = true;
	vector_each (architecture, &all_architectures)
		if (add_answer(&planning->before, planning,
			       (struct platform){.sm = architecture->sm}) &&
		    add_answer(&planning->after, planning,
			       (struct platform){.sm = architecture->sm,
						 .without = &request->dropped}))
			plan->loses_all &= vector_last(&planning->after)->verdict == VERDICT_NONE;
}

static bool is_compressed(const void *plan, size_t file, size_t entry)
{
	return ((const struct prune_plan *)plan)->files.items[file].fates[entry] ==
	       ENTRY_COMPRESSED;
}

void prune_plan_make(const struct baseline *baseline, const struct prune_request *request,
		     struct prune_plan *plan)
{
	const struct model *model = baseline->requirements.model;
	AUTO(planning_release)
	struct planning planning = {.baseline = baseline, .request = request};
	*plan = (struct prune_plan){.is_packed = model_is_weighed(model)};
	if (!model->knows_builds)
		return;
	judge(&planning, plan);
	if (prune_plan_is_refused(plan) || model_has_errors(model) || memory_ran_out())
		return;
	vector_each (file, &model->files) {
		if (!vector_add(&plan->files, (struct file_plan){.file = file}))
			return;
		plan_file(&planning, plan->files.count - 1, plan->is_packed,
			  vector_last(&plan->files));
		plan->saved += cost_shipped(vector_last(&plan->files)->saving, plan->is_packed);
		plan->size += file->size;
	}
	plan->size = plan->is_packed ? model_package_bytes(model) : plan->size;
	if (!request->compresses || !request->estimates_compression || memory_ran_out() ||
	    wants_any(baseline->wants, model))
		return;
	plan->by_compression = saving_by_zstd(baseline, (struct entry_filter){is_compressed, plan});
	plan->saved += plan->is_packed
			       ? (uint64_t)MAX(plan->by_compression.packed, -(int64_t)plan->saved)
			       : plan->by_compression.stored;
}

void prune_plan_release(struct prune_plan *plan)
{
	vector_each (file, &plan->files)
		free(file->fates);
	free(plan->files.items);
	drop_release(&plan->drop);
	*plan = (struct prune_plan){0};
}
