#include "analysis/rules/container_rules.h"

static bool has_no_code(const struct file_requirements *needs UNUSED, const struct requirement *row)
{
	return !row->shape.has_image && !row->shape.has_lto;
}

static bool is_link_input(const struct file_requirements *needs UNUSED,
			  const struct requirement *row)
{
	return row->is_link_input;
}

static bool has_only_lto(const struct file_requirements *needs UNUSED,
			 const struct requirement *row)
{
	return !row->shape.has_image;
}

bool container_has_only_suffixed(const struct file_requirements *needs UNUSED,
				 const struct requirement *row)
{
	return row->shape.has_image && !row->shape.plain_targets;
}

static bool is_bare(const struct file_requirements *needs UNUSED, const struct requirement *row)
{
	return row->placement == PLACED_BARE || row->placement == PLACED_EMBEDDED;
}

static bool is_nvidias(const struct file_requirements *needs, const struct requirement *row)
{
	return row->shape.is_nvidias || (needs->traits.dispatches && needs->library.is_nvidias);
}

static bool is_dispatchers(const struct file_requirements *needs,
			   const struct requirement *row UNUSED)
{
	return needs->traits.dispatches;
}

// A framework keeps kernels that were compiled ahead of time for one GPU each in its data
// sections. So does a cuFFT that is linked into it, with PTX alone for later GPUs.
static bool is_for_single_gpus(const struct file_requirements *needs, const struct requirement *row)
{
	unsigned generations = row->shape.generations;
	if (needs->traits.dispatches)
		return needs->traits.core > 1 && generations < needs->traits.core;
	if (row->shape.is_nvidias)
		return generations < needs->traits.nvidias_core;
	return needs->library.rule == RULE_FRAMEWORK && generations <= 1 &&
	       row->placement == PLACED_IN_DATA;
}

bool container_could_be_excused(const struct file_requirements *needs,
				const struct requirement *row)
{
	return row->shape.has_image && !row->is_link_input &&
	       (is_bare(needs, row) || is_for_single_gpus(needs, row));
}

static bool is_fast_path(const struct file_requirements *needs, const struct requirement *row)
{
	return needs->traits.has_enough_plain_code && container_has_only_suffixed(needs, row) &&
	       !row->shape.is_nvidias;
}

static bool is_input_for_single_gpus(const struct file_requirements *needs,
				     const struct requirement *row)
{
	return row->is_link_input && (needs->traits.dispatches || is_for_single_gpus(needs, row) ||
				      is_fast_path(needs, row));
}

static bool is_held_strictly(const struct file_requirements *needs, const struct requirement *row)
{
	return needs->traits.is_strict && !(has_only_lto(needs, row) && needs->has_only_lto);
}

// A file must not pass because all its kernels were excused.
static bool is_bare_beside_others(const struct file_requirements *needs,
				  const struct requirement *row)
{
	return needs->traits.has_other_kernels && is_bare(needs, row);
}

static bool is_single_gpu_beside_others(const struct file_requirements *needs,
					const struct requirement *row)
{
	return needs->traits.has_other_kernels && is_for_single_gpus(needs, row);
}

static bool is_nvidias_single_gpu(const struct file_requirements *needs,
				  const struct requirement *row)
{
	return is_nvidias(needs, row) && is_single_gpu_beside_others(needs, row);
}

// Embedded PTX is the fallback of bare cubins; without them, all of it is needed.
static bool is_one_of_many(const struct file_requirements *needs, const struct requirement *row)
{
	return is_bare(needs, row) ? needs->traits.has_bare_cubin
				   : needs->traits.dispatches && needs->traits.core <= 1;
}

// The first that fits decides, and the rest is the file's own code. docs/maintainers/rules.md
// explains them.
static const struct {
	row_test *fits;
	enum reason reason;
} container_rules[] = {
	{has_no_code, REASON_NO_IMAGES},
	{is_input_for_single_gpus, REASON_SINGLE_GPU_INPUT},
	{is_link_input, REASON_LINK_INPUT},
	{is_held_strictly, REASON_STRICT},
	{has_only_lto, REASON_LTO_ONLY},
	{is_bare_beside_others, REASON_BARE_IN_DATA},
	{is_nvidias_single_gpu, REASON_NVIDIA_SINGLE_GPU},
	{is_single_gpu_beside_others, REASON_DISPATCHER_SINGLE_GPU},
	{is_one_of_many, REASON_ONE_GPU_EACH},
	{is_fast_path, REASON_SUFFIXED},
	{container_could_be_excused, REASON_NOTHING_ELSE},
	{is_nvidias, REASON_NVIDIA_CORE},
	{is_dispatchers, REASON_DISPATCHER_CORE},
	{container_has_only_suffixed, REASON_MOSTLY_SUFFIXED},
};

enum reason container_reason(const struct file_requirements *needs, const struct requirement *row)
{
	array_each (rule, container_rules)
		if (rule->fits(needs, row))
			return rule->reason;
	return REASON_OWN_CODE;
}

bool container_must_load(const struct file_requirements *needs, const struct requirement *row)
{
	return reason_must_load(container_reason(needs, row));
}
