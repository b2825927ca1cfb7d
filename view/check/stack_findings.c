// Packages that do not fit each other, in words.
#include "view/check/findings.h"
#include "view/out/units.h"

void describe_package(const struct package *package, struct buffer *into)
{
	unsigned cuda = package->framework ? package_cuda(package) : 0;
	buffer_printf(into, "%s%s%s", package->project.text, *package->version ? " " : "",
		      package->version);
	if (cuda && package->states_minor)
		buffer_printf(into, " (CUDA %s)", version_name(cuda).text);
	else if (cuda)
		buffer_printf(into, " (CUDA %u)", cuda / 100);
}

static void describe_overwriting(const struct finding *finding, struct finding_words *words)
{
	const struct host_file *file = finding->file;
	const char *winner = finding->package->project.text;
	const char *loser = file->overwriting.loser->project.text;
	bool keeps_loser = overwriting_keeps_loser(finding);
	words->has_own_subject = true;
	buffer_printf(&words->brief,
		      file->overwriting.is_unclear ? "%s and %s overwrite each other"
						   : "%s has overwritten %s",
		      winner, loser);
	buffer_printf(&words->why, "Both install %s, and ", file->place);
	if (file->overwriting.is_unclear)
		buffer_add(&words->why, "it is not clear whose is there.");
	else
		buffer_printf(&words->why, "%s's is there.", winner);
	if (finding->effect == VERDICT_NONE && package_is_for_cpu(finding->package))
		buffer_add(&words->why, " That one is for the CPU alone.");
	else if (finding->effect == VERDICT_NONE)
		buffer_printf(&words->why, " That one is for CUDA %u, and the framework for %u.",
			      package_cuda(finding->package) / 100, finding->base_cuda / 100);
	buffer_printf(&words->cure, "Uninstall %s, and then install %s again.",
		      keeps_loser ? winner : loser, keeps_loser ? loser : winner);
}

static void describe_cpu_build(const struct finding *finding, struct finding_words *words)
{
	const struct package *package = finding->package;
	const char *kind = package->is_for_amd ? "AMD GPUs" : "the CPU";
	buffer_printf(&words->brief, "is built for %s", kind);
	buffer_printf(&words->why, "This %s has no CUDA code, ", package->project.text);
	if (finding->kind == FINDING_CPU_COMPANION)
		buffer_printf(&words->why, "though %s has. Its own operators will fail on the GPU.",
			      package->base->project.text);
	else
		buffer_add(&words->why, "so it cannot use an NVIDIA GPU itself.");
	buffer_printf(
		&words->cure,
		"Install a CUDA build of it. If you want it for %s, say so with --optional %s.",
		kind, package->project.text);
}

static void describe_misfit(const struct finding *finding, const char *base,
			    struct finding_words *words)
{
	const struct package *package = finding->package;
	const char *framework = package->base->framework->name;
	const struct unmet_symbols *unmet = &finding->file->unmet;
	if (finding->kind == FINDING_OTHER_CUDA) {
		buffer_printf(&words->brief, "was built for CUDA %u, and %s for CUDA %u",
			      finding->cuda / 100, package->base->project.text,
			      finding->base_cuda / 100);
		buffer_printf(&words->why, "%s must be for the same major version of CUDA as %s.",
			      package->project.text, base);
	} else if (finding->kind == FINDING_UNMET_PIN) {
		buffer_printf(&words->brief, "was built for another %s", framework);
		buffer_printf(&words->why, "%s %s requires ", package->project.text,
			      package->version);
		if (finding->pin)
			buffer_add(&words->why, finding->pin->requirement);
		else
			buffer_printf(&words->why, "that same release of %s",
				      package->base->project.text);
		buffer_printf(&words->why, ", and %s is installed.", base);
	} else {
		buffer_printf(&words->brief, "was built for another %s",
			      unmet->is_other_abi ? "C++ ABI" : framework);
		if (unmet->is_other_abi)
			buffer_printf(&words->brief, " than %s", package->base->project.text);
		buffer_printf(&words->why, "%s needs %s that %s does not have.%s",
			      host_file_name(finding->file), as_many(unmet->count, "symbol").text,
			      base,
			      finding->effect == VERDICT_NONE
				      ? ""
				      : " That matters only if this part is used.");
		if (finding->file->format == BINARY_PE)
			buffer_add(&words->error,
				   "\"The specified procedure could not be found\" (WinError 127)");
		else
			buffer_printf(&words->error, "\"undefined symbol: %.200s\"", unmet->first);
	}
	buffer_printf(&words->cure, "Install a build of %s that was made for %s%s.",
		      package->project.text, base,
		      finding->kind == FINDING_UNMET_PIN ||
				      framework_of_companion(package->project.text)
			      ? ""
			      : ", or compile one, which needs the CUDA toolkit");
}

static void describe_missing_copy(const struct finding *finding, const char *base,
				  struct finding_words *words)
{
	const struct package *package = finding->package;
	const struct copy_picker *picker = copy_picker_of(package->project.text);
	buffer_printf(&words->brief, "has no library for CUDA %s",
		      version_name(package->chosen_cuda ?: package_cuda(package->base)).text);
	buffer_printf(&words->why,
		      "%s has a copy for each of several CUDA versions, and none for that of %s.",
		      package->project.text, package->chosen_cuda ? picker->variable : base);
	buffer_printf(&words->cure, "Install a newer %s.", package->project.text);
}

void describe_stack_finding(const struct finding *finding, struct finding_words *words)
{
	AUTO_BUFFER base = {0};
	words->path = finding->file->node->path;
	if (finding->kind == FINDING_OVERWRITTEN) {
		describe_overwriting(finding, words);
	} else if (finding->kind == FINDING_CPU_FRAMEWORK ||
		   finding->kind == FINDING_CPU_COMPANION) {
		describe_cpu_build(finding, words);
	} else {
		// A package with copies can be told its CUDA by a variable, and have no framework.
		describe_package(finding->package->base ?: finding->package, &base);
		(finding->kind == FINDING_MISSING_COPY ? describe_missing_copy : describe_misfit)(
			finding, buffer_text(&base), words);
	}
}
