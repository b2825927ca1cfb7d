#include "analysis/rules/requirements.h"

#include "analysis/rules/container_roles.h"
#include "analysis/rules/file_sets.h"
#include "analysis/rules/main_code.h"
#include "analysis/rules/nvidia_code.h"

// Plain kernels are a sliver of a build below one container in so many. xformers 0.0.29, which is
// sound, has one in five.
#define SLIVER_RATIO 8

static bool knows_kernel(const struct host_file *file, const struct requirement *row)
{
	vector_each (index, &row->containers)
		if (file->containers.items[*index].has_kernel == FACT_YES)
			return true;
	return false;
}

bool rows_hold_kernel(struct wants *wants, const struct host_file *file, const row_list *rows)
{
	vector_each (row, rows)
		if (knows_kernel(file, *row))
			return true;
	vector_each (row, rows)
		if (count_with_kernels(wants, file, &(*row)->containers, 1))
			return true;
	return false;
}

size_t file_count_with_kernels(struct wants *wants, const struct file_requirements *needs,
			       bool (*is_counted)(const struct requirement *row), size_t enough)
{
	size_t count = 0;
	vector_each (row, &needs->rows)
		if (enough == 1 && is_counted(row) && knows_kernel(needs->file, row))
			return 1;
	// As many spare rows as have disappointed so far keep the rounds few.
	size_t hoped_for = enough;
	vector_each (row, &needs->rows) {
		if (count >= hoped_for || !is_counted(row))
			continue;
		size_t found =
			count_with_kernels(wants, needs->file, &row->containers, hoped_for - count);
		count += found;
		hoped_for += !found && enough == 1;
	}
	return MIN(count, enough);
}

static unsigned widest_row(const struct file_requirements *needs)
{
	unsigned widest = 0;
	vector_each (row, &needs->rows)
		widest = MAX(widest, row->generations);
	return widest;
}

// In a static library, the portable core and the kernels for single GPUs are separate members.
static void excuse_narrow_members(struct requirements *requirements)
{
	struct file_requirements *files = requirements->files.items;
	for (size_t first = 0, end; first < requirements->files.count; first = end) {
		const struct node *library = files[first].file->node->parent;
		unsigned widest = 0;
		for (end = first;
		     end < requirements->files.count && files[end].file->node->parent == library;
		     end++)
			widest = MAX(widest, widest_row(&files[end]));
		for (struct file_requirements *needs = files + first; needs < files + end; needs++)
			if (needs->file->node->in_static_library &&
			    needs->library.rule == RULE_DISPATCHING &&
			    needs->reason == REASON_ALONE && widest >= WIDE_GENERATIONS &&
			    widest_row(needs) < WIDE_GENERATIONS)
				needs->reason = needs->library.is_nvidias
							? REASON_NVIDIA_SINGLE_GPU
							: REASON_DISPATCHER_SINGLE_GPU;
	}
}

// A library is optional only beside other code: by the table, code of the same operand, so that
// what the user named is never silenced by something else.
static void excuse_optional(struct requirements *requirements)
{
	AUTO(names_release) struct names operands_with_code = {0};
	vector_each (needs, &requirements->files) {
		uintptr_t operand = (uintptr_t)host_file_operand(needs->file);
		if (needs->has_kernels && !needs->library.optional_because &&
		    !needs->library.is_optional_by_user)
			names_add(&operands_with_code, BYTES_IN(operand));
	}
	bool has_other_code = false;
	vector_each (needs, &requirements->files)
		has_other_code |= needs->has_kernels && !needs->library.is_optional_by_user;
	vector_each (needs, &requirements->files) {
		uintptr_t operand = (uintptr_t)host_file_operand(needs->file);
		if (!needs->has_kernels)
			continue;
		if (needs->library.is_optional_by_user && has_other_code)
			needs->reason = REASON_OPTIONAL_BY_USER;
		else if (needs->library.optional_because &&
			 names_find(&operands_with_code, BYTES_IN(operand)))
			needs->reason = REASON_OPTIONAL_BY_TABLE;
	}
}

// Files of one set that are in no package are judged together.
static void group_into_builds(struct requirements *requirements)
{
	AUTO(names_release) struct names keys = {0};
	vector_each (needs, &requirements->files) {
		const struct host_file *file = needs->file;
		size_t set = needs->sets[SET_BY_CUDA].set ? needs->sets[SET_BY_CUDA].set
							  : needs->sets[SET_BY_GPU].set;
		uintptr_t key[] = {file->build ? (uintptr_t)file->build
				   : set       ? 0
					       : (uintptr_t)file,
				   file->build ? 0 : set};
		needs->build = names_number(&keys, BYTES_IN(key));
		if (needs->build == requirements->builds.count)
			vector_add(&requirements->builds,
				   (struct build){.name = file->build ? file->build->name
								      : file->node->path,
						  .node = file->build});
		if (requirements->builds.items && needs->build < requirements->builds.count)
			vector_add(&requirements->builds.items[needs->build].files,
				   (size_t)(needs - requirements->files.items));
	}
}

// NCCL's wheel has its device API as LTO IR, for those who compile against it.
static void excuse_compiler_inputs(struct requirements *requirements, const struct build *build)
{
	bool has_kernels = false;
	vector_each (index, &build->files)
		has_kernels |= requirements->files.items[*index].has_kernels;
	vector_each (index, &build->files) {
		struct file_requirements *needs = &requirements->files.items[*index];
		enum unread_code unread = needs->file->unread;
		if (has_kernels && unread && unread != UNREAD_HOST_LTO &&
		    !needs->file->node->in_static_library)
			needs->reason = REASON_COMPILER_INPUT;
	}
}

static bool is_own(const struct requirement *row)
{
	return !row->is_nvidias &&
	       (role_of(row->reason) == ROLE_REQUIRED || role_of(row->reason) == ROLE_LINK_INPUT);
}

static bool is_own_plain(const struct requirement *row)
{
	return is_own(row) && !row->only_suffixed;
}

static bool is_own_suffixed(const struct requirement *row)
{
	return is_own(row) && row->only_suffixed;
}

typedef VECTOR(struct file_requirements *) needs_list;

// One stray source file excuses no more than one other.
static bool plain_outweighs(struct wants *wants, const needs_list *own, size_t suffixed)
{
	size_t enough = MAX(MIN(suffixed, 2), (suffixed + SLIVER_RATIO - 2) / (SLIVER_RATIO - 1));
	size_t plain = 0;
	vector_each (needs, own)
		if (plain < enough && !host_file_is_bare_cubin((*needs)->file))
			plain += file_count_with_kernels(wants, *needs, is_own_plain,
							 enough - plain);
	return plain >= enough;
}

static bool may_excuse_suffixed(struct wants *wants, const needs_list *own)
{
	size_t at_most = 0;
	size_t with_kernels = 0;
	vector_each (needs, own)
		vector_each (row, &(*needs)->rows)
			at_most += is_own_suffixed(row) ? row->containers.count : 0;
	if (plain_outweighs(wants, own, at_most))
		return true;
	vector_each (needs, own)
		with_kernels += file_count_with_kernels(wants, *needs, is_own_suffixed, SIZE_MAX);
	return plain_outweighs(wants, own, with_kernels);
}

// Code with only `a` and `f` images is for the GPUs that its callers choose, if the build has
// enough else. The module that the build is named for is needed on all of them.
static void excuse_suffixed(struct requirements *requirements, const struct build *build,
			    struct wants *wants)
{
	AUTO_FREE needs_list own = {0};
	vector_each (index, &build->files) {
		struct file_requirements *needs = &requirements->files.items[*index];
		if (needs->reason == REASON_ALONE && !needs->library.is_nvidias)
			vector_add(&own, needs);
	}
	if (!may_excuse_suffixed(wants, &own))
		return;
	vector_each (needs, &own) {
		bool has_suffixed = false;
		vector_each (row, &(*needs)->rows)
			has_suffixed |= is_own_suffixed(row);
		if (has_suffixed && file_count_with_kernels(wants, *needs, is_own_plain, 1)) {
			vector_each (row, &(*needs)->rows)
				if (is_own_suffixed(row))
					row->reason = row->is_link_input ? REASON_SINGLE_GPU_INPUT
									 : REASON_SUFFIXED;
		} else if (has_suffixed && !file_is_named_for_build((*needs)->file) &&
			   file_count_with_kernels(wants, *needs, is_own_suffixed, 1)) {
			(*needs)->reason = REASON_SUFFIXED;
		}
	}
}

void requirements_make(const struct model *model, const struct rules *rules, struct wants *wants,
		       struct requirements *requirements)
{
	*requirements = (struct requirements){.model = model, .rules = *rules};
	wants->builds = true;
	if (!model->knows_builds)
		return;
	vector_each (file, &model->files) {
		if (!vector_add(&requirements->files, (struct file_requirements){.file = file}))
			return;
		struct file_requirements *needs = vector_last(&requirements->files);
		if (!rules->strict)
			needs->library = library_of(file, &rules->dispatching, &rules->optional);
		if (!file->is_shadowed)
			container_roles_assign(rules, wants, needs);
		needs->reason = needs->has_kernels  ? REASON_ALONE
				: file->is_shadowed ? REASON_SHADOWED
						    : REASON_NO_KERNELS;
	}
	if (!rules->strict) {
		excuse_optional(requirements);
		excuse_narrow_members(requirements);
		file_sets_find(requirements);
	}
	group_into_builds(requirements);
	if (rules->strict || memory_ran_out())
		return;
	vector_each (build, &requirements->builds) {
		excuse_compiler_inputs(requirements, build);
		excuse_suffixed(requirements, build, wants);
	}
	main_code_find(requirements, wants);
}

void requirements_release(struct requirements *requirements)
{
	vector_each (needs, &requirements->files) {
		vector_each (row, &needs->rows)
			free(row->containers.items);
		free(needs->rows.items);
		free(needs->linked_targets.items);
	}
	vector_each (build, &requirements->builds)
		free(build->files.items);
	free(requirements->files.items);
	free(requirements->builds.items);
	*requirements = (struct requirements){0};
}
