#include "analysis/rules/file_rules.h"

#include "analysis/rules/file_sets.h"
#include "analysis/rules/main_code.h"
#include "analysis/rules/nvidia_code.h"
#include "analysis/rules/suffixed.h"

// What lies around the files.
struct company {
	struct requirements *requirements;
	struct wants *wants;
	struct names with_kernels;     // builds, by address
	struct names with_own_code;    // operands that have more than optional libraries
	struct names with_hosted_code; // operands
	struct names for_taken,
		for_untaken; // libraries, by which copies for CUDA versions load them
	bool has_code_not_named_optional;
	MAP(unsigned) widest; // by static library
};

static void look_around(struct company *company)
{
	vector_each (needs, &company->requirements->files) {
		const struct host_file *file = needs->file;
		unsigned *widest =
			file->node->in_static_library
				? map_at(&company->widest, ADDRESS(file->node->parent), 0)
				: NULL;
		if (widest)
			*widest = MAX(*widest, file_widest_row(needs));
		if (needs->has_kernels && file->build)
			names_add(&company->with_kernels, ADDRESS(file->build));
		if (!needs->has_kernels || needs->library.is_optional_by_user)
			continue;
		company->has_code_not_named_optional = true;
		if (file->cpu)
			names_add(&company->with_hosted_code, ADDRESS(host_file_operand(file)));
		if (!needs->library.optional_because)
			names_add(&company->with_own_code, ADDRESS(host_file_operand(file)));
	}
}

static bool is_left_over(const struct company *company, const struct file_requirements *needs)
{
	return !company->requirements->rules.strict &&
	       (needs->has_kernels || needs->file->unread) &&
	       node_is_left_over(company->requirements->model, needs->file->node);
}

// NCCL's wheel has its device API as LTO IR, for those who compile against it.
static bool is_compiler_input(const struct company *company, const struct file_requirements *needs)
{
	const struct host_file *file = needs->file;
	return file->unread && file->unread != UNREAD_HOST_LTO && !file->node->in_static_library &&
	       !company->requirements->rules.strict &&
	       names_find(&company->with_kernels, ADDRESS(file->build));
}

static bool is_shadowed(const struct company *company UNUSED, const struct file_requirements *needs)
{
	return needs->file->is_shadowed;
}

static bool has_no_kernels(const struct company *company UNUSED,
			   const struct file_requirements *needs)
{
	return !needs->has_kernels;
}

static bool is_named_optional(const struct company *company, const struct file_requirements *needs)
{
	return needs->library.is_optional_by_user && company->has_code_not_named_optional;
}

// Beside code of the same operand, so that what the user named is never silenced by something else.
static bool is_known_optional(const struct company *company, const struct file_requirements *needs)
{
	return needs->library.optional_because &&
	       names_find(&company->with_own_code, ADDRESS(host_file_operand(needs->file)));
}

// In a static library, the portable core and the kernels for single GPUs are separate members.
static bool is_narrow_member(const struct company *company, const struct file_requirements *needs)
{
	const unsigned *widest =
		needs->library.rule == RULE_DISPATCHING
			? map_find(&company->widest, ADDRESS(needs->file->node->parent))
			: NULL;
	return widest && *widest >= WIDE_GENERATIONS && file_widest_row(needs) < WIDE_GENERATIONS;
}

static bool is_nvidias_narrow_member(const struct company *company,
				     const struct file_requirements *needs)
{
	return needs->library.is_nvidias && is_narrow_member(company, needs);
}

static const struct build *build_of(const struct company *company,
				    const struct file_requirements *needs)
{
	return &company->requirements->builds.items[needs->build];
}

static bool is_for_other_cuda(const struct company *company, const struct file_requirements *needs)
{
	return copy_fate_of(company->requirements, needs) == COPY_PASSED_OVER;
}

static void follow_copies(struct company *company)
{
	AUTO(names_release) struct names untaken = {0};
	vector_each (needs, &company->requirements->files)
		if (needs->reason == REASON_OTHER_CUDA)
			names_add(&untaken, ADDRESS(needs->file->node));
	vector_each (environment, &company->requirements->model->environments)
		for (size_t i = 0; untaken.all.count && i < environment->loads.count; i++) {
			const struct load *load = &environment->loads.items[i];
			vector_each (index, &load->links)
				names_add(names_find(&untaken, ADDRESS(load->root))
						  ? &company->for_untaken
						  : &company->for_taken,
					  ADDRESS(environment->links.items[*index].library));
		}
}

static bool serves_only_other_cuda(const struct company *company,
				   const struct file_requirements *needs)
{
	return names_find(&company->for_untaken, ADDRESS(needs->file->node)) &&
	       !names_find(&company->for_taken, ADDRESS(needs->file->node));
}

// FlashInfer, which compiles its other kernels at run time, ships some as PTX and cubins.
static bool is_bare_fast_path(const struct company *company, const struct file_requirements *needs)
{
	const struct host_file *file = needs->file;
	return !file->cpu && file->build && file->build->kind != NODE_STATIC_LIBRARY &&
	       !company->requirements->rules.strict &&
	       names_find(&company->with_hosted_code, ADDRESS(host_file_operand(file))) &&
	       file_has_suffixed_kernels(needs, company->wants);
}

// The module that the build is named for is needed on every GPU.
static bool is_fast_path(const struct company *company, const struct file_requirements *needs)
{
	return build_of(company, needs)->has_enough_plain_code && !needs->library.is_nvidias &&
	       file_has_suffixed_kernels(needs, company->wants) &&
	       !file_is_named_for_build(needs->file);
}

static bool is_packages_module(const struct company *company, const struct file_requirements *needs)
{
	return needs->is_main && build_of(company, needs)->main_code == MAIN_NAMED;
}

static bool is_top_level(const struct company *company, const struct file_requirements *needs)
{
	return needs->is_main && build_of(company, needs)->main_code == MAIN_TOP_LEVEL;
}

static bool is_main(const struct company *company UNUSED, const struct file_requirements *needs)
{
	return needs->is_main;
}

static bool is_linked_by_main(const struct company *company UNUSED,
			      const struct file_requirements *needs)
{
	return needs->linked_by;
}

static bool is_beside_main(const struct company *company, const struct file_requirements *needs)
{
	return build_of(company, needs)->main_code != MAIN_UNSOUGHT;
}

// Files of one set that are in no package are judged together.
static void find_builds(struct company *company)
{
	struct requirements *requirements = company->requirements;
	if (!requirements->rules.strict)
		file_sets_find(requirements);
	vector_each (needs, &requirements->files) {
		const struct host_file *file = needs->file;
		size_t set = needs->sets[SET_BY_CUDA].set ? needs->sets[SET_BY_CUDA].set
							  : needs->sets[SET_BY_GPU].set;
		uintptr_t key[] = {(uintptr_t)file->build, file->build ? 0 : set,
				   file->build || set ? 0 : (uintptr_t)file};
		struct build *build = map_at(
			&requirements->builds, BYTES_IN(key),
			(struct build){.name = file->build ? file->build->name : file->node->path,
				       .node = file->build});
		if (!build)
			return;
		needs->build = (size_t)(build - requirements->builds.items);
		vector_add(&build->files, (size_t)(needs - requirements->files.items));
	}
	if (!requirements->rules.strict)
		suffixed_weigh(requirements, company->wants);
}

static void find_main_code(struct company *company)
{
	main_code_find(company->requirements, company->wants);
}

// The first that fits decides, and a file that none fits is judged alone. docs/maintainers/rules.md
// explains them. A rule may first look at all the files that those before it have left.
static const struct {
	bool (*fits)(const struct company *company, const struct file_requirements *needs);
	enum reason reason;
	void (*first)(struct company *company);
} file_rules[] = {
	{is_left_over, REASON_OTHER_CUDA, NULL},
	{is_compiler_input, REASON_COMPILER_INPUT, NULL},
	{is_shadowed, REASON_SHADOWED, NULL},
	{has_no_kernels, REASON_NO_KERNELS, NULL},
	{is_named_optional, REASON_OPTIONAL_BY_USER, NULL},
	{is_known_optional, REASON_OPTIONAL_BY_TABLE, NULL},
	{is_nvidias_narrow_member, REASON_NVIDIA_SINGLE_GPU, NULL},
	{is_narrow_member, REASON_DISPATCHER_SINGLE_GPU, NULL},
	{is_for_other_cuda, REASON_OTHER_CUDA, find_builds},
	{serves_only_other_cuda, REASON_OTHER_CUDA, follow_copies},
	{is_bare_fast_path, REASON_SUFFIXED, NULL},
	{is_fast_path, REASON_SUFFIXED, NULL},
	{is_packages_module, REASON_NAMED_FOR_BUILD, find_main_code},
	{is_top_level, REASON_TOP_LEVEL, NULL},
	{is_main, REASON_NO_BETTER_MAIN, NULL},
	{is_linked_by_main, REASON_LINKED_BY_MAIN, NULL},
	{is_beside_main, REASON_NOT_LINKED, NULL},
};

void file_rules_apply(struct requirements *requirements, struct wants *wants)
{
	struct company company = {.requirements = requirements, .wants = wants};
	look_around(&company);
	array_each (rule, file_rules) {
		if (rule->first)
			rule->first(&company);
		if (memory_ran_out())
			break;
		vector_each (needs, &requirements->files)
			if (needs->reason == REASON_ALONE && rule->fits(&company, needs))
				needs->reason = rule->reason;
	}
	names_release(&company.with_kernels);
	names_release(&company.with_own_code);
	names_release(&company.with_hosted_code);
	names_release(&company.for_taken);
	names_release(&company.for_untaken);
	map_release(&company.widest);
}

// A file without kernels has no role, and so goes by its name and place.
static enum standing standing_by_name(const struct rules *rules, const struct host_file *file)
{
	struct library library = library_of(file, &rules->dispatching, &rules->optional);
	if (library.is_optional_by_user || library.optional_because)
		return STANDING_OPTIONAL;
	if (file_is_named_for_build(file) || (file->loading.is_program && !file->build))
		return STANDING_MAIN;
	return file->build && file->place && place_depth(file->place) <= 1 ? STANDING_TOP_LEVEL
									   : STANDING_SIDE;
}

enum standing file_standing(const struct requirements *requirements, const struct host_file *file)
{
	const struct node *parent = file->node->parent;
	size_t index =
		((uintptr_t)file - (uintptr_t)requirements->model->files.items) / sizeof(*file);
	if (requirements->rules.strict ||
	    (parent->kind == NODE_OPERAND && text_equal(parent->name, file->node->name)))
		return STANDING_MAIN;
	if (node_is_left_over(requirements->model, file->node))
		return STANDING_NONE;
	if (index >= requirements->files.count || !requirements->files.items[index].has_kernels)
		return standing_by_name(&requirements->rules, file);
	enum reason reason = requirements->files.items[index].reason;
	if (reason == REASON_OTHER_CUDA)
		return STANDING_NONE;
	if (reason == REASON_OPTIONAL_BY_USER || reason == REASON_OPTIONAL_BY_TABLE)
		return STANDING_OPTIONAL;
	return role_of(reason) == ROLE_SIDE ? STANDING_SIDE : STANDING_MAIN;
}
