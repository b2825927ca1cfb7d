// The command that mends a cause. tests/cli/cures.bats runs each kind.
#include "view/check/causes.h"
#include "view/out/escape.h"

struct writing {
	const struct check_view *view;
	const struct package *package;
	struct buffer *into;
};

PRINTF(2, 3) static void add_word(const struct writing *writing, const char *format, ...)
{
	AUTO_BUFFER word = {0};
	va_list arguments;
	va_start(arguments, format);
	buffer_vprintf(&word, format, arguments);
	va_end(arguments);
	buffer_separate(writing->into, " ");
	escape_for_shell(buffer_view(&word), writing->into);
}

// An environment that uv made has no pip.
static void start_pip(const struct writing *writing, const char *verb, const char *flags)
{
	const char *python = writing->view->python;
	bool is_uv = writing->package && writing->package->installer == INSTALLER_UV;
	if (python && !is_uv) {
		add_word(writing, "%s", python);
		buffer_add(writing->into, " -m");
	}
	buffer_join(writing->into, " ", "%spip %s", is_uv ? "uv " : "", verb);
	if (python && is_uv) {
		buffer_add(writing->into, " --python");
		add_word(writing, "%s", python);
	}
	if (*flags && !(is_uv && text_equal(flags, "-y")))
		buffer_printf(writing->into, " %s", flags);
}

static void add_pinned(const struct writing *writing, const struct package *package)
{
	add_word(writing, "%s%s%s", package->project.text, *package->version ? "==" : "",
		 package->version);
}

// Named, they are replaced by releases that match; pip would leave them as they are otherwise.
static void add_followers(const struct writing *writing, const struct package *framework,
			  bool only_companions)
{
	vector_each (other, &writing->view->check->requirements.model->packages)
		if (*other && package_follows(*other, framework) &&
		    (!only_companions || framework_of_companion((*other)->project.text)))
			add_word(writing, "%s", (*other)->project.text);
}

static void add_index(const struct writing *writing, const struct framework *framework,
		      const char *variant)
{
	if (framework->index && text_starts_with(variant, "cu")) {
		buffer_add(writing->into, " --index-url");
		add_word(writing, "%s%s", framework->index, variant);
	}
}

// On PyPI, PyTorch for Windows is for the CPU.
static void install_release(const struct writing *writing, const struct cause *cause)
{
	const struct package *package = writing->package;
	const char *version = cause->release->version;
	const char *project = *cause->framework->projects;
	bool is_for_windows = cause->file->format == BINARY_PE;
	bool seems_there = package && (version ? text_equal(version, package->version)
					       : !cause->least_release);
	start_pip(writing, "install", seems_there ? "--force-reinstall" : "");
	if (version)
		add_word(writing, "%s==%s", project, version);
	else if (cause->least_release)
		add_word(writing, "%s>=%s.0", project, version_name(cause->least_release).text);
	else
		add_word(writing, "%s", project);
	add_followers(writing, package, is_for_windows);
	if (is_for_windows)
		add_index(writing, cause->framework, cause->release->variant);
}

static void install_for_cuda(const struct writing *writing, const struct cause *cause)
{
	const struct package *package = writing->package;
	const struct framework *framework = package->framework;
	if (cause->release) {
		install_release(writing, cause);
	} else if (framework->for_cuda && !framework->releases->number &&
		   cause->file->format == BINARY_ELF) {
		if (stem_is_any(package->project.text, framework->cpu_projects)) {
			start_pip(writing, "uninstall", "-y");
			add_word(writing, "%s", package->project.text);
			buffer_add(writing->into, " &&");
		}
		start_pip(writing, "install", "");
		add_word(writing, "%s", framework->for_cuda);
	}
}

// With the framework held, pip looks for the release that suits it.
static void match_framework(const struct writing *writing)
{
	const struct package *package = writing->package;
	const struct package *base = package->base;
	start_pip(writing, "install", "");
	if (framework_of_plugin(package->project.text)) {
		add_word(writing, "%s==%s", package->project.text, base->version);
		return;
	}
	add_pinned(writing, base);
	add_word(writing, "%s", package->project.text);
	if (framework_of_companion(package->project.text))
		add_index(writing, base->framework, base->variant);
}

static void reinstall(const struct writing *writing, const struct package *package)
{
	start_pip(writing, "install", "--force-reinstall --no-deps");
	add_pinned(writing, package);
}

// A companion has a build for each CUDA in the framework's index. Any other must be compiled.
static void rebuild(const struct writing *writing, const struct cause *cause)
{
	const struct package *package = writing->package;
	const struct framework *framework = package->base->framework;
	if (framework_of_companion(package->project.text)) {
		reinstall(writing, package);
		add_index(writing, framework, package->base->variant);
		return;
	}
	if (!package->extends_base || !framework->targets_variable ||
	    (cause->gpu && SYSTEM_IS_WINDOWS))
		return;
	vector_each (gpu, &cause->gpus) {
		if (gpu == cause->gpus.items)
			buffer_printf(writing->into, "%s='", framework->targets_variable);
		buffer_printf(writing->into, "%s%s",
			      capability_name((*gpu)->answer.platform.sm).text,
			      gpu == vector_last(&cause->gpus) ? "'" : ";");
	}
	start_pip(writing, "install",
		  "--force-reinstall --no-deps --no-cache-dir --no-build-isolation --no-binary "
		  ":all:");
	add_word(writing, "%s", package->project.text);
}

// Uninstalling one removes the shared files, so the other is installed again.
static void keep_one(const struct writing *writing, const struct finding *finding)
{
	const struct package *winner = finding->package;
	const struct package *loser = finding->file->overwriting.loser;
	const struct package *kept = overwriting_keeps_loser(finding) ? loser : winner;
	start_pip(writing, "uninstall", "-y");
	add_word(writing, "%s", (kept == loser ? winner : loser)->project.text);
	buffer_add(writing->into, " &&");
	reinstall(writing, kept);
}

static void mend_stack(const struct writing *writing, const struct cause *cause)
{
	switch (cause->finding->kind) {
	case FINDING_OVERWRITTEN:
		keep_one(writing, cause->finding);
		break;
	case FINDING_CPU_FRAMEWORK:
		install_for_cuda(writing, cause);
		break;
	case FINDING_UNMET_PIN:
		match_framework(writing);
		break;
	case FINDING_MISSING_COPY:
		start_pip(writing, "install", "--upgrade --no-deps");
		add_word(writing, "%s", writing->package->project.text);
		break;
	default:
		rebuild(writing, cause);
	}
}

// A framework's requirements name NVIDIA's wheels, and pip adds those that are absent.
static void install_libraries(const struct writing *writing, const struct cause *cause)
{
	const struct package *package = writing->package;
	const struct link *link = cause->finding->link;
	if (link->off_path || !known_library(link->name)->wheel || library_name_is_dll(link->name))
		return;
	if (package->framework && package->framework->releases->number) {
		start_pip(writing, "install", "");
		add_pinned(writing, package);
	}
}

static void drop_from_variable(const struct writing *writing, const struct link *link)
{
	AUTO_BUFFER rest = {0};
	if (link->step != STEP_LIBRARY_PATH || !link->library_path)
		return;
	for (struct bytes all = bytes_of(link->library_path); all.size;) {
		struct bytes part = bytes_split(&all, ':');
		struct bytes folder = part;
		while (folder.size > 1 && folder.data[folder.size - 1] == '/')
			folder.size--;
		if (part.size && !bytes_equal(folder, bytes_of(link->folder)))
			buffer_join(&rest, ":", "%.*s", (int)part.size, part.data);
	}
	buffer_add(writing->into, rest.size ? "export LD_LIBRARY_PATH=" : "unset LD_LIBRARY_PATH");
	if (rest.size)
		escape_for_shell(buffer_view(&rest), writing->into);
}

static void put_first(const struct writing *writing, const struct link *link)
{
	if (library_name_is_dll(link->name) || SYSTEM_IS_WINDOWS)
		return;
	buffer_add(writing->into, "export LD_LIBRARY_PATH=");
	escape_for_shell(path_folder((link->off_path ?: link->shadowed)->path), writing->into);
	buffer_add(writing->into, "${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}");
}

static bool pip_installed(const struct package *package)
{
	return package &&
	       (package->installer == INSTALLER_PIP || package->installer == INSTALLER_UV);
}

static void mend_finding(const struct writing *writing, const struct cause *cause)
{
	const struct finding *finding = cause->finding;
	const struct link *link = finding->link;
	if (finding->package && pip_installed(writing->package))
		mend_stack(writing, cause);
	else if (link && link->caller->kind == NODE_FILE && !link->is_uncached &&
		 (link->off_path || (link->shadowed && link->step == STEP_SYSTEM)))
		put_first(writing, link);
	else if (finding->kind == FINDING_MISSING_LIBRARY && pip_installed(writing->package))
		install_libraries(writing, cause);
	else if (link && link->library && (link->shadowed || link->real_path))
		drop_from_variable(writing, link);
	else if ((finding->kind == FINDING_JIT_DISABLED || finding->kind == FINDING_JIT_FORCED) &&
		 !SYSTEM_IS_WINDOWS)
		buffer_printf(writing->into, "unset %s", finding->text);
}

// Where we know of no release that would do, the index may have one.
static void find_release(const struct writing *writing, const struct cause *cause)
{
	const struct check *check = writing->view->check;
	unsigned driver = check->request->driver.cuda;
	buffer_add(writing->into, "fatscope find");
	add_word(writing, "%s", writing->package->project.text);
	if (!check->request->machine) {
		vector_each (gpu, &check->gpus)
			buffer_printf(writing->into, "%s%s",
				      gpu == check->gpus.items ? " --gpu " : ",",
				      capability_name(gpu->gpu->sm).text);
		if (driver)
			buffer_printf(writing->into, " --driver cuda%s", version_name(driver).text);
	}
	if ((cause->file->format == BINARY_PE) != SYSTEM_IS_WINDOWS)
		buffer_add(writing->into,
			   SYSTEM_IS_WINDOWS ? " --platform linux" : " --platform windows");
}

void describe_command(const struct check_view *view, const struct cause *cause, struct buffer *into)
{
	const struct package *package = host_file_package(cause->file);
	struct writing writing = {view, package, into};
	bool needs_build = cause->kind == CAUSE_NO_CODE || cause->kind == CAUSE_DRIVER;
	if (cause->finding) {
		mend_finding(&writing, cause);
	} else if (cause->shadowing && pip_installed(package)) {
		start_pip(&writing, "uninstall", "-y");
		add_word(&writing, "%s", package->project.text);
	} else if (needs_build && cause->release && cause_may_keep_driver(cause)) {
		if (!package || package->installer != INSTALLER_CONDA)
			install_release(&writing, cause);
	} else if (cause->kind == CAUSE_NO_CODE && cause->effect > VERDICT_UNCERTAIN &&
		   pip_installed(package) && package->base) {
		rebuild(&writing, cause);
	} else if (needs_build && cause->effect > VERDICT_UNCERTAIN && package &&
		   *package->version && package->installer != INSTALLER_CONDA &&
		   cause_may_keep_driver(cause) && !cause->result->diagnosis->cure.is_nvidias) {
		find_release(&writing, cause);
	}
}
