#include "view/check/causes.h"

#include "view/check/diagnosis.h"
#include "view/check/findings.h"
#include "view/out/units.h"
#include "view/words/problems.h"
#include "view/words/reasons.h"
#include "view/words/words.h"

#define SLOW_PTX_BYTES (8 * MIB)

const char *cause_kind_name(const struct cause *cause)
{
	static const char *const names[] = {[CAUSE_SHADOWED_PACKAGE] = "shadowed_package",
					    [CAUSE_PINNED_FRAMEWORK] = "pinned_framework",
					    [CAUSE_UNREAD] = "unread",
					    [CAUSE_WRONG_CPU] = "wrong_cpu",
					    [CAUSE_PRUNED] = "pruned",
					    [CAUSE_NO_CODE] = "no_code",
					    [CAUSE_DRIVER] = "driver",
					    [CAUSE_WRONG_COPY] = "wrong_copy",
					    [CAUSE_DOUBT] = "doubt",
					    [CAUSE_JIT] = "jit"};
	return cause->finding ? finding_kind_name(cause->finding) : names[cause->kind];
}

void describe_subject(const struct check_view *view, const struct host_file *file,
		      struct buffer *into)
{
	const struct package *package = host_file_package(file);
	if (package && package->base && framework_of_plugin(package->project.text) &&
	    package_cuda(package)) {
		describe_package(package->base, into);
		buffer_printf(into, " (CUDA %u)", package_cuda(package) / 100);
	} else if (package) {
		describe_package(package, into);
	} else if (file) {
		buffer_add(into, file->build ? path_base_name(file->build->name)
					     : short_path(view->check->requirements.model, file));
	} else {
		buffer_add(into, "this build");
	}
}

void describe_gpus_of(const struct check *check, const gpu_refs *gpus, struct buffer *into)
{
	if (gpus->count > 2 && gpus->count == check->gpus.count) {
		buffer_printf(into, "all %zu GPUs", gpus->count);
		return;
	}
	vector_each (gpu, gpus) {
		buffer_add(into, gpu == gpus->items	    ? ""
				 : gpu == vector_last(gpus) ? " and "
							    : ", ");
		check_describe_gpu(*gpu, into);
	}
}

// "SUBJECT PREDICATE GPUS".
static void set_headline(const struct check_view *view, const struct cause *cause,
			 const char *predicate, struct cause_words *words)
{
	describe_subject(view, cause->file, &words->headline);
	buffer_printf(&words->headline, " %s ", predicate);
	describe_gpus_of(view->check, &cause->gpus, &words->headline);
}

static void add_others(const struct cause *cause, const char *ending, struct buffer *why)
{
	AUTO_FEW names = {0};
	if (!cause->file->build)
		vector_each (file, &cause->files)
			if (*file != cause->file && !(*file)->build)
				few_add(&names, host_file_name(*file));
	vector_each (build, &cause->other_builds)
		if (!text_starts_with((*build)->name, "nvidia") || cause->other_builds.count == 1)
			few_add(&names, (*build)->package ? (*build)->package->project.text
							  : path_base_name((*build)->name));
	size_t nvidias = cause->other_builds.count - MIN(cause->other_builds.count, names.count);
	if (!names.count && !nvidias)
		return;
	buffer_join(why, " ", "%s %s", ending, few_finish(&names));
	if (nvidias)
		buffer_printf(why, "%s%zu of NVIDIA's packages", names.count ? ", and " : "",
			      nvidias);
	buffer_add(why, ".");
}

static void describe_example(uint32_t sm, struct buffer *into)
{
	const struct architecture *architecture = architecture_of(sm);
	struct bytes example =
		bytes_until(bytes_of(architecture ? architecture->example : ""), ',');
	buffer_printf(into, "%s (sm_%u)", capability_name(sm).text, (unsigned)sm);
	if (example.size)
		buffer_printf(into, ", such as the %.*s", (int)example.size, example.data);
}

// Says false where only the detailed words will do.
static bool describe_range(const struct cause *cause, struct buffer *why)
{
	const struct diagnosis *diagnosis = cause->result->diagnosis;
	const struct architecture *architecture = architecture_of(cause->gpu->answer.platform.sm);
	unsigned toolkit = cause->result->needs->runtime;
	uint32_t newest = 0;
	vector_each (target, &diagnosis->lacking_targets)
		newest = MAX(newest, target->sm);
	if (diagnosis->miss == MISS_ALL_NEWER) {
		buffer_add(why, " is for GPUs from ");
		describe_example(diagnosis->near.sm, why);
		buffer_add(why, ".");
		if (architecture && architecture->last_toolkit &&
		    toolkit > architecture->last_toolkit)
			buffer_printf(why, " CUDA %u dropped older ones.", toolkit / 100);
	} else if (diagnosis->miss == MISS_NO_PTX && newest &&
		   newest < cause->gpu->answer.platform.sm) {
		buffer_add(why, " is for GPUs up to ");
		describe_example(newest, why);
		buffer_add(why, ".");
	} else if (diagnosis->miss == MISS_NO_PTX || diagnosis->miss == MISS_PTX_UNFIT) {
		buffer_add(why, " was built only for ");
		target_list_describe(&diagnosis->lacking_targets, why);
		buffer_add(why, ".");
	} else {
		return false;
	}
	return true;
}

static void describe_part(const struct check_view *view, const struct cause *cause,
			  struct buffer *why)
{
	const struct file_verdict *result = cause->result;
	const name_list *kernels = &result->diagnosis->kernels;
	AUTO_DEMANGLER demangler = {.job = &view->screen->demangling};
	if (result->verdict == VERDICT_PARTIAL && result->diagnosis->knows_kernels &&
	    kernels->count == 1)
		buffer_printf(why, "The kernel %s",
			      demangled_to_fit(&demangler, kernels->items[0], 50));
	else if (result->verdict == VERDICT_PARTIAL && result->diagnosis->knows_kernels)
		buffer_printf(why, "The code of %s, such as %s,",
			      as_many(kernels->count, "kernel").text,
			      demangled_to_fit(&demangler, kernels->items[0], 50));
	else if (result->verdict == VERDICT_PARTIAL)
		buffer_printf(why, "Part of %s", host_file_name(cause->file));
	else if (cause->file->build && cause->file->build->kind == NODE_PYTHON_PACKAGE)
		buffer_add(why, cause->file->node->path); // pip cannot say where it is
	else if (cause->file->build &&
		 (result->effect != VERDICT_NONE || cause->file->node->in_static_library))
		buffer_printf(why, "Its %s",
			      short_path(view->check->requirements.model, cause->file));
	else
		buffer_add(why, "It");
}

static void add_reasons(const struct cause *cause, struct buffer *why)
{
	AUTO(string_list_release) string_list reasons = {0};
	diagnosis_list_reasons(&cause->gpu->answer, cause->result, &reasons);
	if (cause->file->build)
		buffer_join(why, " ", "%s:", host_file_name(cause->file));
	if (cause->kind == CAUSE_UNREAD) {
		AUTO_BUFFER text = {0};
		buffer_join(why, " ", "%s.", problem_text(cause->file->problems.items, &text));
		return;
	}
	vector_each (reason, &reasons)
		buffer_join(why, " ", "%s", *reason);
}

static void describe_release(const struct cause *cause, struct buffer *cure)
{
	const char *project = *cause->framework->projects;
	const char *gpus = cause->gpus.count > 1 ? "these GPUs" : "this GPU";
	if (cause->least_release)
		buffer_join(cure, " ", "Install %s %s.0 or newer, which added %s.", project,
			    version_name(cause->least_release).text, gpus);
	else if (cause->release->version)
		buffer_join(cure, " ", "Install %s %s, the last whose usual build serves %s%s.",
			    project, cause->release->version, gpus,
			    cause->gpu->answer.platform.driver.cuda ? " and driver" : "");
	else
		buffer_join(cure, " ", "Install the usual build of %s, which serves %s.", project,
			    gpus);
}

static void describe_lack_of_code(const struct check_view *view, const struct cause *cause,
				  struct cause_words *words)
{
	const struct answer *answer = &cause->gpu->answer;
	const struct file_verdict *result = cause->result;
	set_headline(view, cause,
		     fails_only_if_used(result)		 ? "has a part that will not load on"
		     : result->effect == VERDICT_PARTIAL ? "lacks some of its code for"
		     : result->has_missing		 ? "has no code for"
							 : "will not load on",
		     words);
	describe_part(view, cause, &words->why);
	if (result->blocked.entry || answer->driver_fault || (cause->file->lacks & LACKS_LINKS) ||
	    !describe_range(cause, &words->why)) {
		words->why.size = 0;
		add_reasons(cause, &words->why);
	} else if (fails_only_if_used(result)) {
		buffer_add(&words->why, " That matters only if you use this part.");
	} else if (result->effect == VERDICT_PARTIAL) {
		buffer_add(&words->why, " The rest will load.");
	}
	add_others(cause, "The same holds for", &words->why);
	if (cause->release && !answer->driver_fault)
		describe_release(cause, &words->cure);
	else
		diagnosis_describe_cure(answer, result, &words->cure);
}

static void describe_driver(const struct check_view *view, const struct cause *cause,
			    struct cause_words *words)
{
	const struct answer *answer = &cause->gpu->answer;
	uint32_t sm = answer->platform.sm;
	check_describe_driver(&answer->platform.driver, &words->headline);
	buffer_printf(&words->headline, " is too %s for ",
		      answer->driver_fault == DRIVER_DROPPED_GPU ? "new" : "old");
	if (!answer->driver_fault) {
		describe_subject(view, cause->file, &words->headline);
		buffer_add(&words->headline, ", on ");
		if (cause->driver && !architecture_is_tegra(sm))
			buffer_printf(&words->why, "It needs a driver for CUDA %s.",
				      version_name(cause->driver).text);
		add_others(cause, "The same holds for", &words->why);
	}
	describe_gpus_of(view->check, &cause->gpus, &words->headline);
	buffer_add(&words->cure,
		   architecture_is_tegra(sm) ? "Install a JetPack " : "Install driver ");
	describe_drivers(sm, cause->driver, &words->cure);
	buffer_add(&words->cure, ".");
	if (!cause_may_keep_driver(cause))
		return;
	if (cause->release)
		buffer_printf(&words->cure,
			      " Or keep this one, and install %s %s:", *cause->framework->projects,
			      cause->release->version ?: "anew");
	else if (cause->result->diagnosis->cure.toolkits.newest)
		buffer_printf(&words->cure,
			      " Or keep this one, and install a build for CUDA %s or older.",
			      version_name(cause->result->diagnosis->cure.toolkits.newest).text);
	else
		buffer_printf(&words->cure,
			      " Or keep this one, and install a build that has sm_%u.",
			      (unsigned)sm);
}

static void describe_jit(const struct check_view *view, const struct cause *cause,
			 struct cause_words *words)
{
	set_headline(view, cause, "needs the JIT on", words);
	buffer_printf(&words->why, "The driver must first compile %s of PTX in ",
		      as_size(cause->ptx_bytes).text);
	describe_subject(view, cause->file, &words->why);
	size_t others = cause->file->build ? cause->other_builds.count : cause->files.count - 1;
	if (others)
		buffer_printf(&words->why, " and %zu more", others);
	buffer_add(&words->why,
		   cause->ptx_bytes > SLOW_PTX_BYTES ? ", which can take minutes." : ".");
	if (cause->result->jitted.entry && cause->result->has_old_nvidia_code)
		buffer_add(&words->why, " NVIDIA's libraries in there are older than this GPU, and "
					"may fail on it.");
	diagnosis_describe_cure(&cause->gpu->answer, cause->result, &words->cure);
}

static void describe_result(const struct check_view *view, const struct cause *cause,
			    struct cause_words *words)
{
	buffer_add(&words->error, diagnosis_error(cause->result) ?: "");
	if (cause->kind == CAUSE_NO_CODE) {
		describe_lack_of_code(view, cause, words);
	} else if (cause->kind == CAUSE_DRIVER) {
		describe_driver(view, cause, words);
	} else if (cause->kind == CAUSE_JIT) {
		describe_jit(view, cause, words);
	} else {
		set_headline(view, cause,
			     cause->kind == CAUSE_PRUNED      ? "was pruned, and will not load on"
			     : cause->kind == CAUSE_WRONG_CPU ? "will not load on"
							      : "may or may not load on",
			     words);
		add_reasons(cause, &words->why);
		add_others(cause, "The same holds for", &words->why);
		diagnosis_describe_cure(&cause->gpu->answer, cause->result, &words->cure);
	}
}

static void describe_finding(const struct check_view *view, const struct cause *cause,
			     struct cause_words *words)
{
	const struct finding *finding = cause->finding;
	AUTO_FINDING_WORDS found = {0};
	AUTO_FEW more = {0};
	finding_describe(finding, cause->gpu ? cause->gpu->answer.platform.sm : 0, &found);
	if (finding->package && !found.has_own_subject)
		describe_package(finding->package, &words->headline);
	else if (finding->file && !found.has_own_subject)
		describe_subject(view, finding->file, &words->headline);
	buffer_join(&words->headline, " ", "%s",
		    buffer_text(found.claim.size ? &found.claim : &found.brief));
	if (cause->gpu) {
		buffer_add(&words->headline, " on ");
		describe_gpus_of(view->check, &cause->gpus, &words->headline);
	}
	buffer_append(&words->why, buffer_view(&found.why));
	for (size_t i = 1; i < cause->libraries.count; i++)
		few_add(&more, cause->libraries.items[i]);
	if (more.count)
		buffer_printf(&words->why, " The same holds for %s.", few_finish(&more));
	buffer_append(&words->error, buffer_view(&found.error));
	buffer_append(&words->cure, buffer_view(&found.cure));
}

static void describe_shadowed_package(const struct cause *cause, struct cause_words *words)
{
	const struct shadowing *shadowing = cause->shadowing;
	buffer_printf(&words->headline, "%s is installed twice, and Python imports the wrong one",
		      shadowing->name);
	buffer_printf(&words->why, "It imports %s, which does not serve %s. The copy in %s would.",
		      shadowing->imported, cause->gpus.count > 1 ? "these GPUs" : "this GPU",
		      shadowing->path);
	buffer_add(&words->cure, "Uninstall the first, or take its folder out of PYTHONPATH.");
}

static void describe_pin(const struct check_view *view, const struct cause *cause,
			 struct cause_words *words)
{
	describe_subject(view, cause->file, &words->headline);
	buffer_add(&words->headline, " requires ");
	dependencies_encode(cause->pin, &words->headline);
	buffer_add(&words->headline, ", whose build on PyPI has no code for ");
	describe_gpus_of(view->check, &cause->gpus, &words->headline);
	if (verdict_is_yes(cause->effect))
		buffer_add(&words->why, "Its own code will load.");
	buffer_printf(&words->cure,
		      "Choose another release of it, or a build of that %s for another CUDA.",
		      cause->pin->framework->name);
}

void cause_describe(const struct check_view *view, const struct cause *cause,
		    struct cause_words *words)
{
	if (cause->finding)
		describe_finding(view, cause, words);
	else if (cause->shadowing)
		describe_shadowed_package(cause, words);
	else if (cause->pin)
		describe_pin(view, cause, words);
	else
		describe_result(view, cause, words);
	describe_command(view, cause, &words->command);
	if (words->command.size && cause->finding &&
	    cause->finding->kind == FINDING_MISSING_LIBRARY && !cause->finding->link->off_path) {
		words->cure.size = 0;
		buffer_add(&words->cure, "Have pip add NVIDIA's packages that it requires.");
	}
}

void cause_words_release(struct cause_words *words)
{
	struct buffer *all[] = {&words->headline, &words->why, &words->error, &words->cure,
				&words->command};
	array_each (text, all)
		buffer_release(*text);
}
