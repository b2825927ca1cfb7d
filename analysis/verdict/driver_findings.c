// Drivers other than the host's: those that files bring, and what an image asks of the host's.
#include "analysis/verdict/findings.h"
#include "base/text.h"

static bool is_loaded_as_driver(const struct model *model, const struct host_file *file)
{
	vector_each (environment, &model->environments) {
		const struct operand *operand = &model->operands.items[environment->operand];
		// A whole system may hold one that nothing finds.
		if (environment->operand == file->operand &&
		    (environment->is_image || operand->is_root || operand->is_interpreter))
			return true;
		vector_each (link, &environment->links)
			if (link->library == file->node)
				return true;
	}
	return false;
}

// An installed driver's file is named for its release. A packager copies it under its soname.
void findings_of_bundled_drivers(const struct requirements *requirements, finding_list *findings)
{
	const struct model *model = requirements->model;
	if (!model->knows_builds || !model_has_device_code(model))
		return;
	binaries_each (file, model) {
		const char *name = host_file_name(file);
		if (known_library(name)->job != JOB_CUDA_DRIVER)
			continue;
		struct library_name parsed = library_name_parse(name);
		bool is_copy = parsed.is_renamed || parsed.numbers == 1 || parsed.form == NAME_DLL;
		if (is_copy && file->node->parent->kind != NODE_OPERAND &&
		    !path_ends_with(path_folder(file->node->path), "stubs") &&
		    !is_loaded_as_driver(model, file))
			vector_add(findings, (struct finding){.kind = FINDING_SECOND_DRIVER,
							      .effect = VERDICT_UNCERTAIN,
							      .text = file->node->path});
	}
}

static bool compare_by(struct bytes *term, unsigned own, bool has_minor)
{
	static const struct {
		const char *sign;
		bool below, equal, above;
	} signs[] = {{">=", false, true, true}, {"<=", true, true, false},
		     {"!=", true, false, true}, {">", false, false, true},
		     {"<", true, false, false}, {"=", false, true, false}};
	uint64_t major;
	uint64_t minor = 0;
	array_each (row, signs) {
		if (!bytes_take(term, row->sign) || !bytes_take_number(term, &major))
			continue;
		if (has_minor && bytes_take(term, "."))
			bytes_take_number(term, &minor);
		uint64_t limit = has_minor ? VERSION(major, minor) : major;
		return own < limit ? row->below : own == limit ? row->equal : row->above;
	}
	return true;
}

// A GPU's brand is known only so far: GeForce or TITAN, or else one of the others.
static bool holds(struct bytes term, const struct gpu *gpu, struct driver driver)
{
	if (bytes_take(&term, "cuda"))
		return driver.beyond_table || compare_by(&term, driver.cuda, true);
	if (bytes_take(&term, "driver"))
		return compare_by(&term, driver.number ?: branch_of_cuda(driver.cuda), false);
	if (bytes_take(&term, "arch"))
		return compare_by(&term, VERSION(gpu->sm / 10, gpu->sm % 10), true);
	return !bytes_take(&term, "brand=") ||
	       (*gpu->name &&
		gpu_is_consumers(gpu) == (bytes_starts_with(term, LITERAL("geforce")) ||
					  bytes_starts_with(term, LITERAL("titan"))));
}

// Spaces part the alternatives, and commas the terms of each.
static bool is_met(const char *requirement, const struct gpu *gpu, struct driver driver)
{
	for (struct bytes rest = bytes_of(requirement); rest.size;) {
		struct bytes terms = bytes_split(&rest, ' ');
		bool all_hold = terms.size;
		while (terms.size)
			all_hold &= holds(bytes_split(&terms, ','), gpu, driver);
		if (all_hold)
			return true;
	}
	return false;
}

void findings_of_image_requirements(const struct model *model, const struct gpu *gpu,
				    struct driver driver, finding_list *findings)
{
	vector_each (environment, &model->environments)
		if (driver.cuda && environment->requirement &&
		    !is_met(environment->requirement, gpu, driver))
			vector_add(findings, (struct finding){.kind = FINDING_IMAGE_REQUIREMENT,
							      .effect = VERDICT_UNCERTAIN,
							      .text = environment->requirement});
}

struct driver driver_with_compat(const struct model *model, const struct gpu *gpu,
				 struct driver host)
{
	const struct compat *compat = model->operands.count == 1 && model->environments.count == 1
					      ? &model->environments.items->compat
					      : NULL;
	if (!compat || !compat->path || !host.cuda || gpu_is_consumers(gpu))
		return host;
	struct driver lifted = driver_numbered(compat->branch, UINT64_MAX);
	return lifted.cuda > host.cuda ? lifted : host;
}

void findings_of_compat(const struct model *model, const struct gpu *gpu, struct driver host,
			bool is_needed, finding_list *findings)
{
	vector_each (environment, &model->environments) {
		const struct compat *compat = &environment->compat;
		unsigned branch = host.cuda ? branch_of_cuda(host.cuda) : 0;
		if (!compat->path || compat->branch < branch || !(compat->is_loaded || is_needed))
			continue;
		bool is_refused = branch && compat->branch > branch && gpu_is_consumers(gpu);
		vector_add(findings,
			   (struct finding){.kind = FINDING_COMPAT_DRIVER,
					    .effect = is_refused ? VERDICT_NONE : VERDICT_UNCERTAIN,
					    .text = compat->path});
	}
}
