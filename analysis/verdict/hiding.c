#include "analysis/verdict/hiding.h"

// The order in which faults are placed.
enum turn {
	TURN_UNREAD,
	TURN_WRONG_COPY,
	TURN_FRAMEWORK,
	TURN_DRIVER,
	TURN_FIT,
	TURN_CODE,
	TURN_LINKS,
	TURN_REST
};

static bool is_finding(const struct cause *cause, enum finding_kind kind)
{
	return cause->finding && cause->finding->kind == kind;
}

static bool is_frameworks(const struct host_file *file)
{
	const struct package *package = host_file_package(file);
	return package ? package->framework != NULL
		       : file && known_library(host_file_name(file))->rule == RULE_FRAMEWORK;
}

static bool is_nvidias(const struct host_file *file)
{
	const struct package *package = host_file_package(file);
	return package ? package_is_nvidias(package)
		       : file && known_library(host_file_name(file))->is_nvidias;
}

static bool lacks_code(const struct cause *cause)
{
	return cause->kind == CAUSE_NO_CODE || cause->kind == CAUSE_WRONG_CPU;
}

static enum turn turn_of(const struct cause *fault)
{
	if (fault->kind == CAUSE_UNREAD)
		return TURN_UNREAD;
	if (fault->shadowing || is_finding(fault, FINDING_OVERWRITTEN) ||
	    is_finding(fault, FINDING_SHADOWED_LIBRARY))
		return TURN_WRONG_COPY;
	if (is_finding(fault, FINDING_CPU_FRAMEWORK) ||
	    (lacks_code(fault) && is_frameworks(fault->file)))
		return TURN_FRAMEWORK;
	if (fault->kind == CAUSE_DRIVER && is_frameworks(fault->file))
		return TURN_DRIVER;
	if (fault->finding)
		return fault->finding->package ? TURN_FIT
		       : fault->finding->link  ? TURN_LINKS
					       : TURN_REST;
	return TURN_CODE;
}

static size_t framework_order(const struct host_file *file)
{
	const struct package *package = host_file_package(file);
	const struct framework *framework =
		package ? package->framework ?: framework_of_plugin(package->project.text) : NULL;
	return framework ? (size_t)(framework - all_frameworks.items)
			 : all_frameworks.count + !is_frameworks(file);
}

int files_compare_prominence(const struct host_file *a, const struct host_file *b)
{
	if (!a || !b)
		return COMPARE(!a, !b);
	return IN_TURN(COMPARE(framework_order(a), framework_order(b)),
		       COMPARE(is_nvidias(a), is_nvidias(b)),
		       COMPARE(known_library(host_file_name(a))->is_nvidias,
			       known_library(host_file_name(b))->is_nvidias),
		       COMPARE(b->size, a->size), strcmp(a->node->path, b->node->path));
}

int faults_compare(const void *a, const void *b)
{
	const struct cause *left = a;
	const struct cause *right = b;
	return IN_TURN(COMPARE(turn_of(left), turn_of(right)),
		       COMPARE(left->finding ? left->finding->kind + 1 : 0,
			       right->finding ? right->finding->kind + 1 : 0),
		       COMPARE(is_nvidias(left->file), is_nvidias(right->file)),
		       COMPARE(right->effect, left->effect),
		       files_compare_prominence(left->file, right->file),
		       COMPARE((uintptr_t)left->gpu, (uintptr_t)right->gpu),
		       COMPARE((uintptr_t)left->finding, (uintptr_t)right->finding));
}

bool cause_is_on(const struct cause *cause, const struct gpu_check *gpu)
{
	vector_each (other, &cause->gpus)
		if (*other == gpu)
			return true;
	return false;
}

static bool are_in_one_build(const struct host_file *a, const struct host_file *b)
{
	return a && b &&
	       (a->build == b->build ||
		(host_file_package(a) && host_file_package(a) == host_file_package(b)));
}

static bool findings_are_same(const struct finding *a, const struct finding *b)
{
	if (a->kind != b->kind)
		return false;
	if (a->kind == FINDING_MISSING_LIBRARY)
		return a->effect == b->effect && !a->link->off_path == !b->link->off_path &&
		       !*a->link->other_versions.names == !*b->link->other_versions.names &&
		       (are_in_one_build(a->file, b->file) || is_nvidias(b->file));
	if (a->kind == FINDING_SHADOWED_LIBRARY)
		return text_equal(a->link->folder, b->link->folder);
	return a == b || (!a->link && !a->package && a->compiler == b->compiler &&
			  a->remark == b->remark && a->text == b->text);
}

bool causes_are_same(const struct cause *cause, const struct cause *fault)
{
	if (cause->kind != fault->kind)
		return false;
	if (cause->finding)
		return findings_are_same(cause->finding, fault->finding);
	if (!cause->result)
		return cause->shadowing == fault->shadowing && cause->pin == fault->pin;
	if (cause->kind == CAUSE_UNREAD || cause->kind == CAUSE_JIT || cause->kind == CAUSE_PRUNED)
		return true;
	if (cause->kind == CAUSE_DRIVER)
		return (cause->gpu->answer.driver_fault == DRIVER_DROPPED_GPU) ==
		       (fault->gpu->answer.driver_fault == DRIVER_DROPPED_GPU);
	const struct diagnosis *left = cause->result->diagnosis;
	const struct diagnosis *right = fault->result->diagnosis;
	return are_in_one_build(cause->file, fault->file) && left->miss == right->miss &&
	       left->doubt == right->doubt &&
	       (cause->result->effect == fault->effect || cause_is_on(cause, fault->gpu)) &&
	       (fault->file->build || is_nvidias(cause->file) == is_nvidias(fault->file));
}

// Whether another build of the cause's package would bring another of what the fault is in.
static bool comes_with(const struct cause *cause, const struct cause *fault)
{
	const struct package *package = host_file_package(cause->file);
	if (fault->finding && fault->finding->compiler)
		return is_frameworks(cause->file) && !fault->finding->compiler->is_from_variable;
	if (fault->finding && (fault->finding->remark || !fault->file || fault->finding->text ||
			       (fault->finding->link && fault->finding->link->library)))
		return false;
	return (cause->file->build && are_in_one_build(cause->file, fault->file)) ||
	       package_follows(host_file_package(fault->file), package) ||
	       (!is_nvidias(cause->file) && is_nvidias(fault->file) && !fault->finding);
}

static bool finding_hides(const struct cause *cause, const struct cause *fault)
{
	const struct finding *finding = cause->finding;
	const struct package *package = host_file_package(fault->file);
	if (finding->kind == FINDING_SHADOWED_LIBRARY)
		return fault->result && fault->file->node->kind != NODE_SAVED &&
		       map_find(&cause->libraries,
				bytes_of(fault->file->soname ?: host_file_name(fault->file))) &&
		       (fault->file->node == finding->link->library ||
			bytes_equal(path_folder(fault->file->node->path),
				    path_folder(finding->link->library->path)));
	if (!finding->package || !package || (fault->finding && fault->finding->text))
		return false;
	if (finding->kind == FINDING_OVERWRITTEN)
		return package == finding->package || package == finding->file->overwriting.loser;
	if (finding->kind == FINDING_CPU_FRAMEWORK)
		return package->base == finding->package && fault->finding &&
		       (package_follows(package, finding->package) ||
			(fault->finding->link && framework_of_library(fault->finding->link->name)));
	return package == finding->package;
}

bool cause_hides(const struct cause *cause, const struct cause *fault)
{
	if (fault->kind == CAUSE_UNREAD)
		return false;
	if (cause->finding)
		return finding_hides(cause, fault);
	if (cause->kind == CAUSE_DRIVER && is_finding(fault, FINDING_NEW_COMPILER))
		return cause->driver >= cuda_floor_of_toolkit(fault->finding->compiler->release);
	bool replaces =
		cause->shadowing || (lacks_code(cause) && cause->effect > VERDICT_UNCERTAIN);
	return replaces && comes_with(cause, fault);
}
