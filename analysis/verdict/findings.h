// What an environment does to the answer, beyond the images in its files.
// docs/maintainers/environments.md states the rules.
#pragma once

#include "analysis/rules/file_rules.h"
#include "analysis/verdict/verdict.h"
#include "paste/gpu_names.h"

// Among those with one effect, a cause comes before what it may explain.
enum finding_kind {
	// Of a package in a stack.
	FINDING_OVERWRITTEN,
	FINDING_CPU_FRAMEWORK,
	FINDING_UNMET_PIN,
	FINDING_CPU_COMPANION,
	FINDING_OTHER_CUDA,
	FINDING_MISSING_COPY,
	FINDING_FRAMEWORK_SYMBOL,
	// Of a link.
	FINDING_MISSING_LIBRARY,
	FINDING_BROKEN_LIBRARY,
	FINDING_MISSING_SYMBOL,
	FINDING_DRIVER_STUB,
	FINDING_OLD_COMPAT_DRIVER,
	FINDING_SECOND_DRIVER, // without a link, it only lies in a build
	FINDING_SHADOWED_LIBRARY,
	// Of an image, or a library path, for one GPU.
	FINDING_COMPAT_DRIVER,
	FINDING_IMAGE_REQUIREMENT,
	// Of a compiler.
	FINDING_UNFIT_COMPILER,
	FINDING_NEW_COMPILER, // for the driver
	FINDING_UNKNOWN_COMPILER,
	// Of a variable, and a file that it stops.
	FINDING_JIT_DISABLED,
	FINDING_JIT_FORCED,
	FINDING_REMARK,
	FINDING_UNDEFINED_VARIABLE, // in a static library, for one GPU
	// Of this machine.
	FINDING_PROHIBITED_GPU,
	FINDING_DRIVER_FAILS,
};

struct finding {
	enum finding_kind kind;
	enum verdict effect;	       // VERDICT_NATIVE if it changes nothing
	const struct host_file *file;  // that it stops, or that meets it; may be NULL
	size_t alike;		       // further files with the same finding
	const struct package *package; // only for those of a stack
	const struct dependency *pin;  // that is not met; NULL for a plug-in of another version
	unsigned cuda, base_cuda;      // that the package and its framework are for
	const struct link *link;
	const struct compiler *compiler;
	const struct remark *remark;
	const char *text; // a variable's name, a GPU's, or the driver's trouble
};

typedef VECTOR(struct finding) finding_list;

// Those that hold on any GPU, one for each file.
// With `was_loaded`, the driver is the very one that this process found on its path.
void findings_of_links(const struct requirements *requirements, struct driver driver,
		       bool was_loaded, finding_list *findings);
void findings_of_bundled_drivers(const struct requirements *requirements, finding_list *findings);
void findings_of_stacks(const struct requirements *requirements, finding_list *findings);
void findings_of_remarks(const struct model *model, finding_list *findings);

// Those for the answer's GPU.
void findings_of_compilers(const struct model *model, struct platform platform,
			   finding_list *findings);
void findings_of_image_requirements(const struct model *model, const struct gpu *gpu,
				    struct driver driver, finding_list *findings);
void findings_of_compat(const struct model *model, const struct gpu *gpu, struct driver host,
			bool is_needed, finding_list *findings);
// The driver that programs would see, if the environment's cuda-compat took over.
struct driver driver_with_compat(const struct model *model, const struct gpu *gpu,
				 struct driver host);
// For the cubins that an environment's compilers would make; 0 if there are none.
unsigned oldest_driver_for_compilers(const struct model *model, uint32_t sm);
void findings_of_variables(const struct answer *answer, struct wants *wants,
			   finding_list *findings);
// `machine` applies to the files of no environment; it may be NULL.
void findings_of_jit_settings(const struct requirements *requirements, const struct answer *answer,
			      const struct jit_settings *machine, struct wants *wants,
			      finding_list *findings);

// Of two distributions with one file, the one to keep is that for CUDA, and for the framework's.
static inline bool overwriting_keeps_loser(const struct finding *finding)
{
	const struct package *loser = finding->file->overwriting.loser;
	return package_is_for_cpu(finding->package) ||
	       (finding->base_cuda && package_cuda(loser) / 100 == finding->base_cuda / 100 &&
		package_cuda(finding->package) &&
		package_cuda(finding->package) / 100 != finding->base_cuda / 100);
}

// How a file that cannot be loaded weighs on the answer.
static inline enum verdict effect_of_standing(enum standing standing)
{
	return standing >= STANDING_TOP_LEVEL ? VERDICT_NONE
	       : standing == STANDING_SIDE    ? VERDICT_UNCERTAIN
					      : VERDICT_NATIVE;
}

// Leaves one finding for each cause, the worst first.
void findings_group(finding_list *findings);

// The CUDA libraries that files outside any environment link, and that do not come with them.
void list_outside_needs(const struct model *model, struct names *needs);
