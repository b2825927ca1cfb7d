#include "view/check/findings.h"

#include "base/text.h"
#include "view/out/units.h"
#include "view/words/words.h"

static const struct {
	const char *name;
	const char *setting; // that the user can take a folder out of; or NULL
} steps[] = {
	[STEP_PRELOAD] = {"LD_PRELOAD", "LD_PRELOAD"},
	[STEP_RPATH] = {"RPATH", NULL},
	[STEP_LIBRARY_PATH] = {"LD_LIBRARY_PATH", "LD_LIBRARY_PATH"},
	[STEP_RUNPATH] = {"RUNPATH", NULL},
	[STEP_SYSTEM] = {"system", NULL},
	[STEP_BESIDE] = {"beside", NULL},
	[STEP_PATH] = {"PATH", "PATH"},
	[STEP_FRAMEWORK] = {NULL, NULL},
	[STEP_BY_HAND] = {"by_hand", NULL},
};

const char *search_step_name(const struct link *link)
{
	return link->step == STEP_FRAMEWORK ? link->framework->package : steps[link->step].name;
}

const char *finding_kind_name(const struct finding *finding)
{
	static const char *const kinds[] = {[FINDING_OVERWRITTEN] = "overwritten",
					    [FINDING_CPU_FRAMEWORK] = "cpu_framework",
					    [FINDING_UNMET_PIN] = "unmet_pin",
					    [FINDING_CPU_COMPANION] = "cpu_companion",
					    [FINDING_OTHER_CUDA] = "other_cuda",
					    [FINDING_MISSING_COPY] = "missing_copy",
					    [FINDING_FRAMEWORK_SYMBOL] = "framework_symbol",
					    [FINDING_MISSING_LIBRARY] = "missing_library",
					    [FINDING_BROKEN_LIBRARY] = "broken_library",
					    [FINDING_MISSING_SYMBOL] = "missing_symbol",
					    [FINDING_DRIVER_STUB] = "driver_stub",
					    [FINDING_OLD_COMPAT_DRIVER] = "old_compat_driver",
					    [FINDING_SECOND_DRIVER] = "second_driver",
					    [FINDING_COMPAT_DRIVER] = "compat_driver",
					    [FINDING_IMAGE_REQUIREMENT] = "image_requirement",
					    [FINDING_NEW_COMPILER] = "new_compiler",
					    [FINDING_SHADOWED_LIBRARY] = "shadowed_library",
					    [FINDING_UNFIT_COMPILER] = "unfit_compiler",
					    [FINDING_UNKNOWN_COMPILER] = "unknown_compiler",
					    [FINDING_UNDEFINED_VARIABLE] = "undefined_variable",
					    [FINDING_JIT_DISABLED] = "jit_disabled",
					    [FINDING_JIT_FORCED] = "jit_forced",
					    [FINDING_PROHIBITED_GPU] = "prohibited_gpu",
					    [FINDING_DRIVER_FAILS] = "driver_fails"};
	static const char *const remarks[] = {[REMARK_UNCLEAR_LINE] = "unclear_path",
					      [REMARK_UNCLEAR_MODULE] = "unclear_path",
					      [REMARK_UNREADABLE_FOLDER] = "unreadable_folder",
					      [REMARK_OTHER_PYTHON] = "other_python",
					      [REMARK_UNKNOWN_SEARCH] = "unknown_search"};
	return finding->remark ? remarks[finding->remark->kind] : kinds[finding->kind];
}

static const char *caller_name(const struct link *link)
{
	return path_base_name(link->caller->name);
}

static void describe_absence(const struct link *link, struct finding_words *words)
{
	const char *variable = library_name_is_dll(link->name) ? "PATH" : "LD_LIBRARY_PATH";
	buffer_printf(&words->brief, "needs %s", link->name);
	buffer_printf(&words->claim, "needs %s, which is %s", link->name,
		      link->off_path ? "not on the search path" : "missing");
	buffer_printf(&words->why, "%s needs %s%s", caller_name(link), link->name,
		      link->is_delayed ? " for some calls" : "");
	if (library_name_is_dll(link->name))
		buffer_add(&words->error,
			   "\"The specified module could not be found\" (WinError 126)");
	else
		buffer_printf(&words->error, "\"%s: cannot open shared object file\"", link->name);

	const char *wheel = known_library(link->name)->wheel;
	const struct framework *framework = framework_of_library(link->name);
	AUTO_BUFFER others = {0};
	array_each (name, link->other_versions.names)
		if (*name)
			buffer_join(&others, " and ", "%s", *name);
	if (link->is_uncached) {
		buffer_printf(&words->why, ", and %s is not in the linker's cache.",
			      link->off_path->path);
		buffer_add(&words->cure, "Run ldconfig, as root.");
	} else if (link->off_path) {
		buffer_printf(&words->why, ", and %s is on no search path.", link->off_path->path);
		buffer_printf(&words->cure, "Add that folder to %s%s.", variable,
			      library_name_is_dll(link->name)
				      ? "; for a Python module, pass it to os.add_dll_directory"
				      : "");
	} else if (others.size) {
		buffer_printf(&words->why, "; this environment has %s.", buffer_text(&others));
		buffer_printf(&words->cure,
			      "Install a build that was made for %s, or install %s too.",
			      buffer_text(&others), link->name);
		if (wheel)
			buffer_printf(&words->cure, " With pip, its package's name starts with %s.",
				      wheel);
	} else if (framework && cuda_part_of(link->name)) {
		buffer_printf(&words->why, ", which only a CUDA build of %s has.", framework->name);
		buffer_add(&words->cure, "Install one, or a CPU build of this package.");
	} else {
		buffer_add(&words->why, ", which is nowhere in this environment.");
		buffer_printf(&words->cure, "Install it, or add its folder to %s.", variable);
		if (wheel)
			buffer_printf(&words->cure,
				      " With pip, its package's name starts with %s: reinstall "
				      "that if 'pip list' shows it, and else see 'pip check'.",
				      wheel);
	}
}

static void describe_shadowing(const struct link *link, struct finding_words *words)
{
	const char *setting = steps[link->step].setting;
	const char *entry = link->step == STEP_PRELOAD ? link->library->path : link->folder;
	words->claim.size = 0;
	buffer_printf(&words->claim, "gets the wrong copy of %s", link->name);
	buffer_join(&words->why, " ", "%s %s %s in place of %s: ", caller_name(link),
		    link->step == STEP_SYSTEM ? "may load" : "loads", link->library->path,
		    link->shadowed->path);
	if (setting) {
		buffer_printf(&words->why, "%s has %s.", setting, entry);
		buffer_printf(&words->cure, "Take %s out of %s.", entry, setting);
	} else if (link->step == STEP_SYSTEM) {
		buffer_printf(&words->why,
			      "the system searches %s, and finds the other only if its package "
			      "loads it by hand.",
			      entry);
		buffer_printf(&words->cure, "Put the folder of the second copy first in %s.",
			      library_name_is_dll(link->name) ? "PATH" : "LD_LIBRARY_PATH");
	} else {
		buffer_printf(&words->why, "%s loads it first.",
			      link->first_caller ? path_base_name(link->first_caller->name)
			      : link->framework	 ? link->framework->name
						 : "Python");
		buffer_add(&words->cure,
			   "Install builds that were made for the same release of it.");
	}
	if (link->release && link->release < link->own_release)
		buffer_printf(&words->why, " It is release %s, and so older than %s.",
			      version_name(link->release).text,
			      version_name(link->own_release).text);
	else if (!(link->release && link->own_release) &&
		 known_library(link->name)->must_not_be_older)
		buffer_add(&words->why, " It will be refused if it is the older one.");
}

static void describe_lacking_symbols(const struct link *link, struct finding_words *words)
{
	buffer_printf(&words->brief, "%s lacks a symbol", link->name);
	buffer_printf(&words->claim, "needs another release of %s", link->name);
	bool is_version = *link->lacking_symbol == VERSION_MARK;
	buffer_printf(&words->why, "%s needs %s%.200s", caller_name(link),
		      is_version ? "version " : "", link->lacking_symbol + is_version);
	if (link->lacking_symbols > 1)
		buffer_printf(&words->why, " and %s",
			      as_many(link->lacking_symbols - 1, "more symbol").text);
	buffer_printf(&words->why, " from %s, and the copy that is loaded lacks %s", link->name,
		      link->lacking_symbols > 1 ? "them" : "it");
	if (library_name_is_dll(link->name))
		buffer_add(&words->error,
			   "\"The specified procedure could not be found\" (WinError 127)");
	else if (is_version)
		buffer_printf(&words->error, "\"version `%.200s' not found\"",
			      link->lacking_symbol + 1);
	else
		buffer_printf(&words->error, "\"undefined symbol: %.200s\"", link->lacking_symbol);
	if (link->shadowed) {
		buffer_add(&words->why, ".");
		describe_shadowing(link, words);
		return;
	}
	buffer_printf(&words->why, ": %s", link->library->path);
	if (steps[link->step].setting)
		buffer_printf(&words->why, ", from %s", steps[link->step].setting);
	buffer_add(&words->why, ".");
	buffer_printf(&words->cure,
		      "Install the release of %s that %s was built with, or a newer one.",
		      link->name, caller_name(link));
}

static void describe_broken_library(const struct link *link, struct finding_words *words)
{
	buffer_printf(&words->brief, "%s is no library", link->name);
	buffer_printf(&words->claim, "needs %s, which is damaged", link->name);
	buffer_printf(&words->why,
		      "%s needs %s, and the first file of that name is no library: %s.",
		      caller_name(link), link->name, link->library->path);
	buffer_add(&words->cure, "Remove it, or install it again.");
}

static void describe_link(const struct finding *finding, struct finding_words *words)
{
	const struct link *link = finding->link;
	words->path = link->library ? link->library->path : link->caller->path;
	if (finding->kind == FINDING_MISSING_LIBRARY)
		describe_absence(link, words);
	else if (finding->kind == FINDING_BROKEN_LIBRARY)
		describe_broken_library(link, words);
	else if (finding->kind == FINDING_MISSING_SYMBOL)
		describe_lacking_symbols(link, words);
	else
		describe_shadowing(link, words);
	if (finding->kind == FINDING_SHADOWED_LIBRARY || finding->effect == VERDICT_NONE ||
	    link->off_path || (link->shadowed && link->step == STEP_SYSTEM))
		return;
	buffer_add(&words->why,
		   link->library || cuda_part_of(link->name)
			   ? " That matters only if this part is used."
			   : " It will not load, unless its program brings that library.");
}

static void describe_new_compiler(const struct compiler *compiler, struct finding_words *words)
{
	unsigned floor = cuda_floor_of_toolkit(compiler->release);
	buffer_printf(&words->claim, "%s is too new for the driver", compiler->kind->name);
	buffer_printf(&words->why,
		      "%s is from CUDA %s, and what it makes needs driver %s. %s may fail.",
		      compiler->kind->name, version_name(compiler->release).text,
		      driver_name(floor).text, compiler->kind->users);
	buffer_add(&words->error, "\"device kernel image is invalid\" (error 200)");
	buffer_printf(&words->cure, "Install driver %s or newer, or ", driver_name(floor).text);
	if (compiler->variable)
		buffer_printf(&words->cure, "set %s to a ptxas from before CUDA %u.",
			      compiler->variable, floor / 100);
	else
		buffer_printf(&words->cure, "a build from before CUDA %u.", floor / 100);
}

static void describe_compiler(const struct finding *finding, uint32_t sm,
			      struct finding_words *words)
{
	const struct compiler *compiler = finding->compiler;
	const struct architecture *architecture = architecture_of(sm);
	const char *name = compiler->kind->name;
	AUTO_BUFFER fit = {0};
	words->path = compiler->node->path;
	if (!compiler->release) {
		buffer_printf(&words->why,
			      "The release of %s is not known, so it was not judged: %s.", name,
			      words->path);
		return;
	}
	buffer_printf(&words->brief, "%s is from CUDA %s", name,
		      version_name(compiler->release).text);
	if (finding->kind == FINDING_NEW_COMPILER) {
		describe_new_compiler(compiler, words);
		return;
	}
	buffer_printf(&words->claim, "%s will not compile kernels", name);
	buffer_printf(&words->why, "%s%s%s is from CUDA %s, which does not know %s. %s may fail.",
		      name, compiler->is_from_variable ? ", from " : "",
		      compiler->is_from_variable ? compiler->variable : "",
		      version_name(compiler->release).text, capability_name(sm).text,
		      compiler->kind->users);
	if (architecture)
		describe_toolkits_of(architecture, &fit);
	else
		buffer_add(&fit, "a newer CUDA");
	if (compiler->kind->error)
		buffer_printf(&words->error, "\"%s\"", compiler->kind->error);
	if (compiler->variable)
		buffer_printf(&words->cure,
			      "Set %s to a ptxas from %s, or install a %s that has one.",
			      compiler->variable, buffer_text(&fit), compiler->kind->project);
	else
		buffer_printf(&words->cure, "Install %s from %s, or a build for that CUDA.", name,
			      buffer_text(&fit));
}

static void describe_remark(const struct finding *finding, struct finding_words *words)
{
	const struct remark *remark = finding->remark;
	words->path = remark->path;
	buffer_add(&words->claim, remark->kind == REMARK_UNKNOWN_SEARCH
					  ? "the linker may load libraries that were not checked"
					  : "Python may import packages that were not checked");
	switch (remark->kind) {
	case REMARK_UNKNOWN_SEARCH:
		buffer_printf(&words->why,
			      "Whether it looks at %s depends on the CPU, its own release or the "
			      "program.",
			      remark->path);
		break;
	case REMARK_UNCLEAR_LINE:
		buffer_printf(&words->why,
			      "A line of %s may add folders to Python's path, which were not "
			      "checked: %.200s",
			      remark->path, remark->detail);
		buffer_add(
			&words->cure,
			"Name those folders after the interpreter; nothing in a .pth file is run.");
		break;
	case REMARK_UNCLEAR_MODULE:
		buffer_printf(
			&words->why,
			"%s runs when Python starts, and may add folders that were not checked.",
			remark->path);
		buffer_add(&words->cure,
			   "Name those folders after the interpreter; nothing in there is run.");
		break;
	case REMARK_UNREADABLE_FOLDER:
		buffer_printf(&words->why, "%s is on Python's path, but this user cannot read it.",
			      remark->path);
		break;
	case REMARK_OTHER_PYTHON:
		buffer_printf(&words->why, "%s is not what this Python imports, and was left out",
			      remark->path);
		if (finding->alike)
			buffer_printf(&words->why, ", with %s",
				      as_many(finding->alike, "more module").text);
		buffer_add(&words->why, ".");
		break;
	}
}

static void describe_jit_setting(const struct finding *finding, uint32_t sm,
				 struct finding_words *words)
{
	bool is_forced = finding->kind == FINDING_JIT_FORCED;
	words->path = finding->file->node->path;
	buffer_printf(&words->brief, "%s is set", finding->text);
	buffer_printf(&words->claim, "is held back by %s", finding->text);
	buffer_printf(&words->why, "%s is set, so the driver ", finding->text);
	if (!is_forced) {
		buffer_printf(&words->why,
			      "will not compile the PTX that %s needs. Only what its cache holds "
			      "can load.",
			      capability_name(sm).text);
		buffer_add(&words->error, "\"PTX JIT compilation was disabled\" (error 223)");
	} else if (finding->effect == VERDICT_JIT) {
		buffer_add(&words->why, "ignores the cubins, and compiles PTX at every start.");
	} else {
		buffer_printf(&words->why, "ignores the cubins, and some code has no PTX for %s.",
			      capability_name(sm).text);
		buffer_add(
			&words->error,
			"\"no kernel image is available for execution on the device\" (error 209)");
	}
	buffer_printf(&words->cure, "Unset %s.", finding->text);
}

static void describe_variable(const struct finding *finding, uint32_t sm,
			      struct finding_words *words)
{
	words->path = finding->file->node->path;
	buffer_add(&words->brief, "may not device-link");
	buffer_printf(&words->why,
		      "%s uses the variable %.200s, which no object with code for %s defines.",
		      host_file_name(finding->file), finding->text, capability_name(sm).text);
	buffer_printf(&words->error, "\"nvlink error: Undefined reference to '%.200s'\"",
		      finding->text);
	buffer_printf(&words->cure, "If the library was pruned, prune it again and keep sm_%u too.",
		      (unsigned)sm / 10 * 10);
}

void finding_describe(const struct finding *finding, uint32_t sm, struct finding_words *words)
{
	if (describe_driver_finding(finding, words))
		return;
	if (finding->package)
		describe_stack_finding(finding, words);
	else if (finding->link)
		describe_link(finding, words);
	else if (finding->compiler)
		describe_compiler(finding, sm, words);
	else if (finding->remark)
		describe_remark(finding, words);
	else if (finding->kind == FINDING_UNDEFINED_VARIABLE)
		describe_variable(finding, sm, words);
	else
		describe_jit_setting(finding, sm, words);
}

void finding_words_release(struct finding_words *words)
{
	buffer_release(&words->brief);
	buffer_release(&words->claim);
	buffer_release(&words->why);
	buffer_release(&words->error);
	buffer_release(&words->cure);
}
