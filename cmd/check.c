#include "view/check/check.h"

#include <stdio.h>

#include "base/environment.h"
#include "base/process.h"
#include "cmd/shell/session.h"
#include "jit/worker/devices.h"
#include "paste/driver_text.h"
#include "scan/environment/environments.h"
#include "view/gpus.h"

struct settings {
	word_list gpus;
	const char *driver, *python, *root;
	bool follow, no_jit, each, kernels, verbose;
};

struct job {
	struct check_request request;
	struct devices devices;
	struct error no_gpu;
	struct machine machine;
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
	free(job->devices.all.items);
	free(job->python);
	string_list_release(&job->paths_in_root);
	python_imports_release(&job->imports);
	questions_release(&job->request.questions);
}

static void ask_about_this_machine(struct job *job)
{
	struct check_request *request = &job->request;
	struct devices *devices = &job->devices;
	bool found = devices_query(devices, &job->no_gpu);
	job->machine =
		(struct machine){.driver_path = *devices->file.path ? devices->file.path : NULL,
				 .trouble = devices->file.fails ? job->no_gpu.message : NULL,
				 .jit = jit_settings_here()};
	vector_each (device, &devices->all) {
		struct gpu gpu = {.sm = device->sm};
		snprintf(gpu.name, sizeof(gpu.name), "%s", device->name);
		questions_add(&request->questions, gpu);
		job->machine.has_usable_gpu |= !device->is_prohibited;
		if (device->is_prohibited)
			job->machine.prohibited = device->name;
	}
	request->machine = &job->machine;
	request->is_survey = request->has_no_gpu = !found;
	if (!request->driver.cuda)
		request->driver.cuda = devices->cuda;
}

// `python -m fatscope` sets the variable.
static char *active_python(void)
{
	char *python = environment_path("FATSCOPE_PYTHON");
	python = python ? python : program_on_path(PYTHON_COMMAND);
	return python ? python : program_on_path("python");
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

static bool parse_request(const struct settings *settings, struct check_request *request,
			  struct error *error)
{
	if (settings->driver && !driver_parse(settings->driver, &request->driver, error))
		return false;
	vector_each (typed, &settings->gpus) {
		request->is_survey = questions_want_all(*typed);
		if (request->is_survey && settings->gpus.count > 1)
			return fail_usage(error, "--gpu all cannot be mixed with other GPUs");
		if (!request->is_survey && !questions_parse(*typed, &request->questions, error))
			return false;
	}
	return true;
}

// Most GPUs may be in either kind of machine, and nearly all are in the first.
static enum cpu host_cpu_of(const struct check_request *request)
{
	bool has[2] = {false, false};
	if (request->is_survey)
		return CPU_NONE;
	if (request->machine)
		return OWN_CPU;
	vector_each (question, &request->questions)
		vector_each (gpu, &question->meanings)
			has[gpu_has_arm_host(gpu) || architecture_is_tegra(gpu->sm)] = true;
	return has[0] == has[1] ? CPU_NONE : has[0] ? CPU_X86_64 : CPU_AARCH64;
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
	options->host_cpu = host_cpu_of(&job->request);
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
	check_make(&job->scans->model, &job->request, wants, &job->check);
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
	if (job->request.has_no_gpu && model_has_device_code(model))
		screen_note(&session->screen, "no GPU to ask: %s; name one with --gpu",
			    job->no_gpu.message);
	session->screen.is_brief = !settings->verbose && !job->request.is_survey &&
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
	struct job job = {.request = {.rules = session->shared.rules,
				      .refuses_jit = settings->no_jit,
				      .finds_stubs = settings->kernels,
				      .for_each = settings->each}};
	struct error error;
	if (!parse_request(settings, &job.request, &error) ||
	    !settle_operands(session, settings, &job, &error))
		return session_misuse(session, "%s", error.message);
	note_cuda_versions(&session->screen, &job.request.questions);
	if (!settings->gpus.count)
		ask_about_this_machine(&job);
	if (job.request.is_survey)
		questions_add_generations(&job.request.questions);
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
		     {"fatscope check --gpu all torch.whl", "which generations does it serve?"}},
	.options = {VALUE("gpu", 'g', LIST, AT(gpus), "GPU",
			  "8.6, sm_86, a name in quotes, or all; may be repeated"),
		    VALUE("driver", 'd', TEXT, AT(driver), "VERSION",
			  "535, 535.183.01 or cuda12.2"),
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
	.run = run,
};
