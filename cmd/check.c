#include "view/check/check.h"

#include "cmd/shell/audience.h"
#include "cmd/shell/supplies.h"
#include "scan/environment/environments.h"

struct settings {
	struct audience_options audience;
	const char *python, *root;
	bool follow, no_jit, each, kernels, verbose;
};

struct job {
	struct audience audience;
	char *python;
	struct python_imports imports;
	string_list paths_in_root;
	// First all that was named or imported; then each copy of a package that another shadows.
	struct scan *scans;
	size_t scan_count;
	struct check check;
};

static void job_release(struct job *job)
{
	check_release(&job->check);
	for (size_t i = 0; i < job->scan_count; i++)
		scan_release(&job->scans[i]);
	free(job->scans);
	free(job->python);
	string_list_release(&job->paths_in_root);
	python_imports_release(&job->imports);
	audience_release(&job->audience);
}

static bool settle_root(struct session *session, const char *root, struct job *job,
			struct error *error)
{
	if (!file_is_readable(root, FILE_DIRECTORY))
		return fail_usage(error, "--root: %.200s is not a folder that can be read", root);
	vector_each (operand, &session->operands)
		if (string_list_take(&job->paths_in_root, path_in_root(root, *operand)))
			*operand = *vector_last(&job->paths_in_root);
	return session->operands.count || vector_add(&session->operands, root) ||
	       fail_memory(error);
}

static bool settle_operands(struct session *session, const struct settings *settings,
			    struct job *job, struct error *error)
{
	if (settings->root && settings->python)
		return fail_usage(error,
				  "--root finds its Python packages itself, and runs nothing "
				  "from there; leave out --python");
	if (settings->root)
		return settle_root(session, settings->root, job, error);
	if (settings->python)
		job->python = string_from(bytes_of(settings->python));
	else if (!session->operands.count && settings->follow)
		return fail_usage(error, "name the program or library to follow");
	else if (!session->operands.count && !(job->python = active_python()))
		return fail_usage(error, "there is no Python on PATH; name a file or folder, or an "
					 "interpreter with --python");
	return true;
}

static bool looks_like_python(const char *path)
{
	AUTO_FREE char *venv = path_join(path, "pyvenv.cfg");
	AUTO_FREE char *conda = path_join(path, "conda-meta");
	const char *name = path_base_name(path);
	return (venv && file_exists(venv)) || (conda && file_exists(conda)) ||
	       text_equal(name, "python") || text_equal(name, "python.exe") ||
	       text_equal(name, "python3") || text_matches("python3.[0-9]*[0-9]", name);
}

// It is not taken as --python, since what is only named is never run.
static const char *find_plain_python(const struct session *session, const struct settings *settings)
{
	vector_each (operand, &session->operands)
		if (!settings->root && !settings->python && looks_like_python(*operand))
			return *operand;
	return NULL;
}

static void scan_all(struct session *session, const struct settings *settings, struct job *job)
{
	struct scan_options *options = &session->shared.scan;
	AUTO_FREE word_list imported = {0};
	python_list_paths(&job->imports, &imported);
	job->scans = memory_array(1 + job->imports.all.count, sizeof(*job->scans));
	if (!job->scans)
		return;
	job->scan_count = 1;
	session_expect_verdict(session);
	vector_each (import, &job->imports.all)
		if (import->winner)
			session_scan_paths(session, &import->path, 1, WITH_PAYLOADS,
					   &job->scans[job->scan_count++]);
	options->snapshots_anywhere = settings->each;
	options->interpreter = job->python;
	options->python = &job->imports;
	options->finds_environments = true;
	options->stacks_wheels = !settings->each;
	options->host_cpu = audience_host_cpu(&job->audience);
	options->follows = settings->follow;
	options->root = settings->root;
	options->imports = imported;
	session_scan(session, WITH_PAYLOADS, job->scans);
	options->imports = (word_list){0};
}

static void ask(void *context, struct wants *wants)
{
	struct job *job = context;
	const struct scan *shadowed = job->scans + 1;
	check_release(&job->check);
	check_make(&job->scans->model, &job->audience.request, wants, &job->check);
	vector_each (import, &job->imports.all)
		if (import->winner)
			check_add_shadowing(&job->check,
					    (struct shadowing){.name = import->name,
							       .imported = import->winner,
							       .path = import->path},
					    &shadowed++->model, wants);
}

static enum status answer(struct session *session, const struct settings *settings, struct job *job)
{
	const struct model *model = &job->scans->model;
	AUTO(causes_release) cause_list causes = {0};
	causes_find(&job->check, &causes);
	if (memory_ran_out())
		return STATUS_ERROR;
	check_show(&(struct check_view){
		.check = &job->check,
		.causes = &causes,
		.leading = check_leading_file(&job->check),
		.screen = &session->screen,
		.python = job->python && file_is_readable(job->python, FILE_DIRECTORY)
				  ? job->imports.executable
				  : job->python,
		.plain_folder = find_plain_python(session, settings),
		.verbose = settings->verbose,
		.chose_python = job->python && !settings->python});
	if (job->audience.request.has_no_gpu && model_has_device_code(model))
		screen_note(&session->screen, "no GPU to ask: %s; name one with --gpu",
			    job->audience.no_gpu.message);
	session->screen.is_brief = !settings->verbose && !job->audience.request.is_survey &&
				   !settings->each && model_has_device_code(model);
	session->screen.has_explained = causes.count && !screen_wants_json(&session->screen);
	enum status status = status_of(job->check.conclusion);
	// What is missing may be the very library that has the code.
	bool may_hide_code = false;
	vector_each (cause, &causes)
		may_hide_code |= cause->finding && cause->finding->kind != FINDING_CPU_FRAMEWORK;
	enum status concluded = session_conclude(session, model, status);
	return concluded == STATUS_NO_CODE && may_hide_code && status ? status : concluded;
}

static enum status run(struct session *session, void *given)
{
	const struct settings *settings = given;
	AUTO(job_release)
	struct job job = {.audience.request = {.refuses_jit = settings->no_jit,
					       .finds_stubs = settings->kernels,
					       .for_each = settings->each}};
	struct error error;
	if (!audience_parse(session, &settings->audience, &job.audience))
		return STATUS_ERROR;
	if (!settle_operands(session, settings, &job, &error))
		return session_misuse(session, "%s", error.message);
	audience_complete(&settings->audience, &job.audience);
	audience_choose_platform(&job.audience, &session->shared.index);
	if (!supplies_resolve(session, true, !settings->each))
		return STATUS_ERROR;
	if (job.python && !python_list_imports(job.python, &job.imports, &error))
		return session_fail(session, "%s: %s", job.python, error.message);

	scan_all(session, settings, &job);
	learn_and_ask(job.scans, job.scan_count, ask, &job);
	return memory_ran_out() ? STATUS_ERROR : answer(session, settings, &job);
}

const struct command check_command = {
	.name = "check",
	.summary = "will it load on this GPU, and if not, why not?",
	.usage = "[--gpu GPU]... [--driver VERSION] [OPTION]... [PATH]...",
	.description =
		"Finds the image that the driver would load from each container, and answers:\n"
		"  native     every required container has a usable cubin\n"
		"  jit        some have only PTX, which the driver must first compile\n"
		"  uncertain  it rests on an unpromised rule, or on whether a file is used\n"
		"  partial    some kernels have no image\n"
		"  none       the main code has none\n"
		"Without --gpu it asks this machine, and without a path it checks the active\n"
		"Python. In a Python, an image or a root, it follows the dynamic linker too.\n"
		"Loading is not proof that a program works.",
	.examples = {{"fatscope check --gpu 'RTX 3060' torch.whl",
		      "will this wheel load on that card?"},
		     {"fatscope check --gpu 8.6 --driver 535 libtorch_cuda.so",
		      "and with that driver?"},
		     {"fatscope check", "what the active Python imports, on this machine's GPU"},
		     {"fatscope check --follow ./server", "a program, with all that it loads"},
		     {"fatscope check --each --gpu 6.1 wheels/*.whl",
		      "which of these do I install?"},
		     {"fatscope check --gpu T4 -r requirements.txt",
		      "before the download, with all that it requires"},
		     {"fatscope check --gpu all torch.whl", "which generations does it serve?"}},
	.options = {GPU_OPTION(AT(audience),
			       "8.6, sm_86, a name in quotes, or all; may be repeated"),
		    DRIVER_OPTION(AT(audience)),
		    VALUE("python", 0, TEXT, AT(python), "FILE",
			  "check what this interpreter would import"),
		    FLAG("follow", 0, AT(follow),
			 "also check the libraries that each path would load"),
		    VALUE("root", 0, TEXT, AT(root), "DIR",
			  "check an unpacked image, or follow the paths in it"),
		    FLAG("each", 0, AT(each), "a row for each build, or for each of several paths"),
		    FLAG("kernels", 0, AT(kernels),
			 "decode what would load, and note kernels that are stubs"),
		    FLAG("no-jit", 0, AT(no_jit), "fail when the driver would have to compile PTX"),
		    FLAG("verbose", 'v', AT(verbose),
			 "name every file and kernel, and show what is required")},
	.settings_size = sizeof(struct settings),
	.takes = TAKES_OUTPUT | TAKES_INPUT | TAKES_RULES | TAKES_NAMES,
	.operands_are_optional = true,
	.resolves_own_operands = true,
	.run = run,
};
