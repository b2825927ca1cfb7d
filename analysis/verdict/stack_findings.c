// Whether the packages that one Python imports fit each other. docs/maintainers/environments.md
// states the rules.
#include "analysis/rules/file_sets.h"
#include "analysis/verdict/findings.h"

// What a package's files add up to.
struct member {
	const struct package *package;
	const struct host_file *largest;
	uint32_t toolkits; // a bit for each major version
	bool has_own_kernels, has_copies;
	bool is_optional; // all its kernels are
};

struct stacks {
	const struct requirements *requirements;
	MAP(struct member) members;
	finding_list *findings;
};

static struct member *member_for(struct stacks *stacks, const struct host_file *file)
{
	const struct package *package = host_file_package(file);
	return package ? map_at(&stacks->members, ADDRESS(package),
				(struct member){package, file, .is_optional = true})
		       : NULL;
}

static void gather(struct stacks *stacks)
{
	binaries_each (file, stacks->requirements->model) {
		struct member *member = member_for(stacks, file);
		if (member && file->size > member->largest->size)
			member->largest = file;
	}
	vector_each (needs, &stacks->requirements->files) {
		struct member *member = needs->has_kernels ? member_for(stacks, needs->file) : NULL;
		if (!member)
			continue;
		member->has_own_kernels |= !needs->library.is_nvidias;
		member->has_copies |= needs->sets[SET_BY_CUDA].set != 0;
		member->is_optional &= needs->library.is_optional_by_user;
		if (needs->runtime && !needs->library.is_nvidias)
			member->toolkits |= 1U << MIN(needs->runtime / 100, 31U);
	}
}

static void add(struct stacks *stacks, struct finding finding)
{
	const struct rules *rules = &stacks->requirements->rules;
	finding.package = host_file_package(finding.file);
	if (!finding.package)
		return;
	const struct member *member = map_find(&stacks->members, ADDRESS(finding.package));
	if (library_of(finding.file, &rules->dispatching, &rules->optional).is_optional_by_user ||
	    package_is_named_by(&rules->optional, finding.file->overwriting.loser) ||
	    (member && member->has_own_kernels && member->is_optional))
		finding.effect = VERDICT_NATIVE;
	vector_add(stacks->findings, finding);
}

static bool has_plugin(const struct stacks *stacks, const struct package *framework)
{
	vector_each (other, &stacks->members)
		if (other->package->base == framework &&
		    framework_of_plugin(other->package->project.text))
			return true;
	return false;
}

static bool serves_cuda(const struct stacks *stacks, const struct package *framework)
{
	return !package_is_for_cpu(framework) || has_plugin(stacks, framework);
}

static void judge_framework(struct stacks *stacks, const struct member *member)
{
	const struct package *package = member->package;
	enum cpu_build usual = package->framework->cpu_build;
	bool is_excused = false;
	if (serves_cuda(stacks, package))
		return;
	vector_each (other, &stacks->members) {
		if (other->package->stack != package->stack || other->package->base == package)
			continue;
		is_excused |= usual == CPU_BUILD_BESIDE_KERNELS && other->has_own_kernels;
		is_excused |= usual != CPU_BUILD_IS_A_FAULT && other->package->framework &&
			      serves_cuda(stacks, other->package);
	}
	add(stacks, (struct finding){.kind = FINDING_CPU_FRAMEWORK,
				     .effect = is_excused ? VERDICT_NATIVE : VERDICT_UNCERTAIN,
				     .file = member->largest});
}

// Of several under markers, one that is met will do.
static const struct dependency *find_unmet_pin(const struct member *member)
{
	const struct package *base = member->package->base;
	const struct dependency *unmet = NULL;
	for (const struct dependency *pin = member->package->requires; pin; pin = pin->next) {
		if (!text_equal(pin->project.text, base->project.text) ||
		    !dependency_may_hold(pin, member->largest->format, member->largest->cpu))
			continue;
		bool is_met = dependency_accepts(pin, base->version);
		if (is_met == (*pin->marker != '\0'))
			return is_met ? NULL : pin;
		unmet = is_met ? unmet : pin;
	}
	return unmet;
}

static bool is_stale_plugin(const struct package *package)
{
	const char *version = package->base->version;
	return framework_of_plugin(package->project.text) && *package->version &&
	       strncmp(package->version, version, MIN(strlen(package->version), strlen(version))) !=
		       0;
}

static uint32_t named_majors(const struct package *package)
{
	return package->stated_cuda ? 1U << MIN(package->stated_cuda / 100, 31U)
				    : package->linked_cuda;
}

// Like is compared with like: a framework for CUDA 12 may hold a library that 11 compiled.
static void compare_cuda(struct stacks *stacks, const struct member *member)
{
	const struct member *base = map_find(&stacks->members, ADDRESS(member->package->base));
	if (!base || !member->package->extends_base || member->has_copies)
		return;
	bool by_name = named_majors(member->package) && named_majors(base->package);
	uint32_t own = by_name ? named_majors(member->package) : member->toolkits;
	uint32_t others = by_name ? named_majors(base->package) : base->toolkits;
	if (own && others &&
	    !(own & (others | base->package->linked_cuda | named_majors(base->package))))
		add(stacks,
		    (struct finding){.kind = FINDING_OTHER_CUDA,
				     .effect = VERDICT_UNCERTAIN,
				     .file = member->largest,
				     .cuda = 100U * (unsigned)__builtin_ctz(own),
				     .base_cuda = 100U * (31U - (unsigned)__builtin_clz(others))});
}

static void judge_extension(struct stacks *stacks, const struct member *member)
{
	const struct package *package = member->package;
	const struct dependency *pin = find_unmet_pin(member);
	if (pin || is_stale_plugin(package))
		add(stacks, (struct finding){.kind = FINDING_UNMET_PIN,
					     .effect = VERDICT_UNCERTAIN,
					     .file = member->largest,
					     .pin = pin});
	if (framework_of_companion(package->project.text) && package_is_for_cpu(package) &&
	    !package_is_for_cpu(package->base))
		add(stacks, (struct finding){.kind = FINDING_CPU_COMPANION,
					     .effect = VERDICT_UNCERTAIN,
					     .file = member->largest});
	compare_cuda(stacks, member);
}

static unsigned cuda_of_stack(const struct stacks *stacks, size_t stack)
{
	vector_each (member, &stacks->members)
		if (member->package->stack == stack && member->package->framework &&
		    package_cuda(member->package))
			return package_cuda(member->package) / 100;
	return 0;
}

// The winner undoes the other if it is for the CPU, or for another CUDA than their framework.
static void judge_overwriting(struct stacks *stacks, const struct host_file *file)
{
	const struct package *winner = host_file_package(file);
	const struct package *loser = file->overwriting.loser;
	struct finding finding = {.kind = FINDING_OVERWRITTEN,
				  .effect = VERDICT_UNCERTAIN,
				  .file = file,
				  .package = winner,
				  .base_cuda = 100 * cuda_of_stack(stacks, winner->stack)};
	if (overwriting_keeps_loser(&finding) && !file->overwriting.is_unclear)
		finding.effect = VERDICT_NONE;
	else if (loser->is_left_over && !file->overwriting.is_unclear)
		finding.effect = VERDICT_NATIVE;
	if (!package_is_for_cpu(winner) || !package_is_for_cpu(loser))
		add(stacks, finding);
}

void findings_of_stacks(const struct requirements *requirements, finding_list *findings)
{
	struct stacks stacks = {.requirements = requirements, .findings = findings};
	gather(&stacks);
	vector_each (member, &stacks.members)
		if (member->package->stack && member->package->framework)
			judge_framework(&stacks, member);
		else if (member->package->base)
			judge_extension(&stacks, member);
	vector_each (needs, &requirements->files)
		if (copy_fate_of(requirements, needs) == COPY_NONE_FITS)
			add(&stacks, (struct finding){.kind = FINDING_MISSING_COPY,
						      .effect = VERDICT_UNCERTAIN,
						      .file = needs->file});
	binaries_each (file, requirements->model) {
		if (file->overwriting.loser)
			judge_overwriting(&stacks, file);
		if (file->unmet.count)
			add(&stacks, (struct finding){.kind = FINDING_FRAMEWORK_SYMBOL,
						      .effect = effect_of_standing(
							      file_standing(requirements, file)),
						      .file = file});
	}
	map_release(&stacks.members);
}
