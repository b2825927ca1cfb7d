#include "analysis/rules/traits.h"

#include "analysis/rules/container_rules.h"
#include "analysis/rules/nvidia_code.h"

static void make_rows(const shape_list *shapes, struct file_requirements *needs)
{
	struct requirement *row = NULL;
	vector_each (shape, shapes) {
		size_t index = (size_t)(shape - shapes->items);
		const struct container *container = &needs->file->containers.items[index];
		uint64_t key = shape->images + shape->is_nvidias;
		bool is_link_input = (shape->has_image || shape->has_lto) &&
				     !container_is_loadable(container) && !needs->is_relocatable;
		if (!row || key != row->shape.images + row->shape.is_nvidias)
			row = map_at(&needs->rows, BYTES_IN(key),
				     (struct requirement){.shape = *shape,
							  .placement = container->placement,
							  .is_link_input = is_link_input});
		if (row && !vector_add(&row->containers, index) && !row->containers.count) {
			needs->rows.count--;
			return;
		}
	}
}

// The most generations that a required row with a kernel has cubins for.
static unsigned widest_with_kernel(struct wants *wants, const struct file_requirements *needs)
{
	unsigned widest = file_widest_row(needs);
	for (; widest > 1; widest--) {
		AUTO_FREE row_list rows = {0};
		vector_each (row, &needs->rows)
			if (container_must_load(needs, row) && row->shape.generations == widest)
				vector_add(&rows, row);
		if (rows_hold_kernel(wants, needs->file, &rows))
			break;
	}
	return widest;
}

static bool has_image(const struct file_requirements *needs UNUSED, const struct requirement *row)
{
	return row->shape.has_image && !row->is_link_input;
}

static bool is_beyond_excuse(const struct file_requirements *needs, const struct requirement *row)
{
	return has_image(needs, row) && !container_could_be_excused(needs, row);
}

static bool has_code(const struct file_requirements *needs, const struct requirement *row)
{
	return container_reason(needs, row) != REASON_NO_IMAGES;
}

static void find_what_is_left(struct wants *wants, struct file_requirements *needs)
{
	bool has_lto = false;
	bool has_excusable = false;
	vector_each (row, &needs->rows) {
		has_lto |= row->shape.has_lto && !row->shape.has_image && !row->is_link_input;
		has_excusable |= container_could_be_excused(needs, row);
		needs->traits.has_bare_cubin |= row->placement == PLACED_BARE;
	}
	needs->traits.has_other_kernels =
		!has_excusable || file_count_with_kernels(wants, needs, is_beyond_excuse, 1);
	needs->has_only_lto = has_lto && !file_count_with_kernels(wants, needs, has_image, 1);
}

static void add_loadable_targets(struct file_requirements *needs, bool with_ptx)
{
	vector_each (row, &needs->rows) {
		const struct container *container = requirement_container(needs, row);
		if (container_is_loadable(container) &&
		    container_has_kind(needs->file, container, KIND_PTX) == with_ptx)
			entries_each (entry, needs->file, container)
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
		entries_each (entry, file, container)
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

void traits_find(const struct rules *rules, struct wants *wants, struct file_requirements *needs)
{
	const struct host_file *file = needs->file;
	struct file_traits *traits = &needs->traits;
	enum library_rule rule = needs->library.rule;
	bool may_dispatch = rule == RULE_DISPATCHING || rule == RULE_LAYERED;
	AUTO_FREE shape_list shapes = {0};
	needs->is_relocatable = file->containers.count && !host_file_has_loadable(file);
	vector_each (container, &file->containers)
		vector_add(&shapes, shape_of(file, container));
	if (!rules->strict && rule == RULE_BUNDLE)
		nvidia_code_mark_narrow(&shapes);
	else if (!rules->strict && !may_dispatch)
		nvidia_code_find(file, rule == RULE_FRAMEWORK, wants, &shapes);
	make_rows(&shapes, needs);

	*traits = (struct file_traits){.is_strict = rules->strict,
				       .nvidias_core = WIDE_GENERATIONS,
				       .has_other_kernels = true};
	vector_each (row, &needs->rows)
		traits->nvidias_core = MAX(traits->nvidias_core,
					   row->shape.is_nvidias ? row->shape.generations : 0);
	traits->core = may_dispatch ? widest_with_kernel(wants, needs) : 0;
	traits->dispatches = rule == RULE_DISPATCHING || traits->core > 1;
	find_what_is_left(wants, needs);
	// Link inputs come last: most hold only device functions.
	needs->has_kernels = file_count_with_kernels(wants, needs, container_must_load, 1) ||
			     file_count_with_kernels(wants, needs, has_code, 1);
	needs->has_unseen_cubins =
		needs->file->has_unlisted_cubins &&
		(rules->strict || (!needs->has_kernels && !needs->library.is_nvidias));
	needs->has_kernels |= needs->has_unseen_cubins;
	find_linked_targets(needs);
	find_runtime(rules, needs);
}
