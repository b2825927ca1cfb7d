#include "analysis/rules/container_roles.h"

#include "analysis/rules/nvidia_code.h"
#include "base/text.h"

// The reason that needs no look at any other container.
static enum reason first_reason(const struct file_requirements *needs,
				const struct container *container, const struct shape *shape)
{
	if (!shape->has_image && !shape->has_lto)
		return REASON_NO_IMAGES;
	if (!container_is_loadable(container) && !needs->is_relocatable)
		return REASON_LINK_INPUT;
	if (!shape->has_image)
		return REASON_LTO_ONLY;
	if (container->placement == PLACED_BARE || container->placement == PLACED_EMBEDDED)
		return REASON_BARE_IN_DATA;
	return shape->plain_targets ? REASON_OWN_CODE : REASON_MOSTLY_SUFFIXED;
}

static void make_rows(const shape_list *shapes, struct file_requirements *needs)
{
	AUTO(names_release) struct names keys = {0};
	uint64_t last_key = 0;
	size_t row = SIZE_MAX;
	for (size_t i = 0; i < shapes->count; i++) {
		const struct shape *shape = &shapes->items[i];
		uint64_t key = shape->images + shape->is_nvidias;
		if (!i || key != last_key)
			row = names_number(&keys, BYTES_IN(key));
		last_key = key;
		if (row < needs->rows.count) {
			vector_add(&needs->rows.items[row].containers, i);
			continue;
		}
		struct requirement made = {
			.reason = first_reason(needs, &needs->file->containers.items[i], shape),
			.generations = shape->generations,
			.only_suffixed = shape->has_image && !shape->plain_targets,
			.is_nvidias = shape->is_nvidias};
		made.is_link_input = made.reason == REASON_LINK_INPUT;
		if (!vector_add(&made.containers, i) || !vector_add(&needs->rows, made)) {
			free(made.containers.items);
			return;
		}
	}
}

// The most generations that a row with a kernel has cubins for.
static unsigned widest_with_kernel(struct wants *wants, const struct file_requirements *needs)
{
	unsigned widest = 0;
	vector_each (row, &needs->rows)
		widest = MAX(widest, row->generations);
	for (; widest > 1; widest--) {
		AUTO_FREE row_list rows = {0};
		vector_each (row, &needs->rows)
			if (requirement_must_load(row) && row->generations == widest)
				vector_add(&rows, row);
		if (rows_hold_kernel(wants, needs->file, &rows))
			break;
	}
	return widest;
}

// It has a portable core, and picks among the rest at run time.
static void assign_for_dispatcher(struct wants *wants, struct file_requirements *needs)
{
	unsigned widest = widest_with_kernel(wants, needs);
	bool is_nvidias = needs->library.is_nvidias;
	if (widest <= 1 && needs->library.rule == RULE_LAYERED)
		return;
	vector_each (row, &needs->rows)
		if (row->is_link_input)
			row->reason = REASON_SINGLE_GPU_INPUT;
		else if (!requirement_must_load(row))
			continue;
		else if (widest <= 1)
			row->reason = REASON_ONE_GPU_EACH;
		else if (row->generations >= widest)
			row->reason = is_nvidias ? REASON_NVIDIA_CORE : REASON_DISPATCHER_CORE;
		else
			row->reason = is_nvidias ? REASON_NVIDIA_SINGLE_GPU
						 : REASON_DISPATCHER_SINGLE_GPU;
}

static void assign_for_static_nvidia(struct file_requirements *needs)
{
	unsigned widest = WIDE_GENERATIONS;
	vector_each (row, &needs->rows)
		widest = MAX(widest, row->is_nvidias ? row->generations : 0);
	vector_each (row, &needs->rows)
		if (row->is_nvidias && row->is_link_input && row->generations < widest)
			row->reason = REASON_SINGLE_GPU_INPUT;
		else if (row->is_nvidias && requirement_must_load(row))
			row->reason = row->generations < widest ? REASON_NVIDIA_SINGLE_GPU
								: REASON_NVIDIA_CORE;
}

// PyTorch keeps kernels that were compiled ahead of time for one GPU each in its data sections. So
// does a cuFFT that is linked in, with PTX alone for later GPUs.
static void excuse_narrow_data(struct file_requirements *needs)
{
	vector_each (row, &needs->rows)
		if (requirement_must_load(row) && row->generations <= 1 &&
		    requirement_container(needs, row)->placement == PLACED_IN_DATA)
			row->reason = REASON_DISPATCHER_SINGLE_GPU;
}

static bool is_excused_image(const struct requirement *row)
{
	return role_of(row->reason) == ROLE_EXCUSED && row->reason != REASON_LTO_ONLY;
}

static bool has_images(const struct requirement *row)
{
	return row->reason != REASON_NO_IMAGES;
}

// A file must not pass because all its kernels were excused.
static void require_something(struct wants *wants, struct file_requirements *needs)
{
	bool has_lto = false;
	bool has_excused = false;
	bool has_bare_cubin =
		false; // embedded PTX is then their fallback; alone, all of it is needed
	vector_each (row, &needs->rows) {
		has_lto |= row->reason == REASON_LTO_ONLY;
		has_excused |= is_excused_image(row);
		has_bare_cubin |= requirement_container(needs, row)->placement == PLACED_BARE;
	}
	if ((!has_lto && !has_excused) ||
	    file_count_with_kernels(wants, needs, requirement_must_load, 1))
		return;
	vector_each (row, &needs->rows)
		if (is_excused_image(row))
			row->reason = row->reason == REASON_BARE_IN_DATA && has_bare_cubin
					      ? REASON_ONE_GPU_EACH
					      : REASON_NOTHING_ELSE;
	needs->has_only_lto =
		has_lto && !file_count_with_kernels(wants, needs, requirement_must_load, 1);
}

static void require_all(struct file_requirements *needs)
{
	vector_each (row, &needs->rows)
		if (!row->is_link_input && row->reason != REASON_NO_IMAGES &&
		    !(row->reason == REASON_LTO_ONLY && needs->has_only_lto))
			row->reason = REASON_STRICT;
}

static void add_loadable_targets(struct file_requirements *needs, bool with_ptx)
{
	vector_each (row, &needs->rows) {
		const struct container *container = requirement_container(needs, row);
		struct entry_span entries = container_entries(needs->file, container);
		if (container_is_loadable(container) &&
		    container_has_kind(needs->file, container, KIND_PTX) == with_ptx)
			vector_each (entry, &entries)
				target_list_add(&needs->linked_targets, entry->target);
	}
}

// The linker seldom writes PTX.
static void find_linked_targets(struct file_requirements *needs)
{
	bool has_inputs = false;
	vector_each (row, &needs->rows)
		has_inputs |= row->is_link_input;
	if (has_inputs)
		add_loadable_targets(needs, false);
	if (has_inputs && !needs->linked_targets.count)
		add_loadable_targets(needs, true);
}

// A runtime that is linked statically is no older than the cubins that it registers.
static void find_runtime(const struct rules *rules, struct file_requirements *needs)
{
	const struct host_file *file = needs->file;
	vector_each (row, &needs->rows) {
		const struct container *container = requirement_container(needs, row);
		struct entry_span entries = container_entries(file, container);
		vector_each (entry, &entries)
			if (file->cpu && container->placement == PLACED_REGISTERED &&
			    entry->toolkit && (!needs->runtime || entry->toolkit < needs->runtime))
				needs->runtime = entry->toolkit;
	}
	vector_each (name, &file->needed) {
		unsigned version = known_library(*name)->job == JOB_CUDA_RUNTIME
					   ? library_name_parse(*name).version
					   : 0;
		if (!rules->ignores_runtime_links && version / 100 > needs->runtime / 100)
			needs->runtime = version;
	}
}

void container_roles_assign(const struct rules *rules, struct wants *wants,
			    struct file_requirements *needs)
{
	const struct host_file *file = needs->file;
	enum library_rule rule = needs->library.rule;
	bool dispatches = rule == RULE_DISPATCHING || rule == RULE_LAYERED;
	AUTO_FREE shape_list shapes = {0};
	needs->is_relocatable = file->containers.count && !host_file_has_loadable(file);
	vector_each (container, &file->containers)
		vector_add(&shapes, shape_of(file, container, rules->without));
	if (!rules->strict && rule == RULE_BUNDLE)
		nvidia_code_mark_narrow(&shapes);
	else if (!rules->strict && !dispatches)
		nvidia_code_find(file, rule == RULE_FRAMEWORK, wants, &shapes);
	make_rows(&shapes, needs);

	if (dispatches)
		assign_for_dispatcher(wants, needs);
	assign_for_static_nvidia(needs);
	if (rule == RULE_FRAMEWORK)
		excuse_narrow_data(needs);
	require_something(wants, needs);
	if (rules->strict)
		require_all(needs);
	// Link inputs come last: most hold only device functions.
	needs->has_kernels = file_count_with_kernels(wants, needs, requirement_must_load, 1) ||
			     file_count_with_kernels(wants, needs, has_images, 1);
	find_linked_targets(needs);
	find_runtime(rules, needs);
}
