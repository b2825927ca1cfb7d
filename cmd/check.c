#include "view/check.h"

#include <stdio.h>

#include "analysis/driver_text.h"
#include "cmd/session.h"
#include "jit/devices.h"
#include "scan/python.h"
#include "view/gpus.h"

struct settings {
	word_list gpus;
	const char *driver, *python;
	bool no_jit, each, kernels, verbose;
};

struct job {
	struct check_request request;
	struct python_imports imports;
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
	python_imports_release(&job->imports);
	questions_release(&job->request.questions);
}

static bool ask_about_this_machine(struct check_request *request, struct error *error)
{
	struct devices devices = {0};
	bool found = devices_query(&devices, error);
	vector_each (device, &devices.all) {
		struct gpu gpu = {.sm = device->sm};
		snprintf(gpu.name, sizeof(gpu.name), "%s", device->name);
		questions_add(&request->questions, gpu);
	}
	if (found && !request->driver.cuda)
		request->driver.cuda = devices.cuda;
	free(devices.all.items);
	return found;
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

static void scan_all(struct session *session, const struct settings *settings, struct job *job)
{
	struct scan_options *options = &session->shared.scan;
	AUTO_FREE word_list imported = {0};
	python_list_paths(&job->imports, &imported);
	job->scans = memory_array(1 + job->imports.all.count, sizeof(*job->scans));
	if (!job->scans)
		return;
	job->scan_count = 1;
	options->decodes_little = true;
	vector_each (import, &job->imports.all)
		if (import->winner)
			session_scan_paths(session, &import->path, 1, WITH_PAYLOADS,
					   &job->scans[job->scan_count++]);
	options->snapshots_anywhere = settings->each;
	options->interpreter = settings->python;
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

static enum status run(struct session *session, void *given)
{
	const struct settings *settings = given;
	AUTO(job_release)
	struct job job = {.request = {.rules = session->shared.rules,
				      .refuses_jit = settings->no_jit,
				      .finds_stubs = settings->kernels,
				      .for_each = settings->each}};
	struct error error;
	struct error no_gpu = {0};
	if (!session->operands.count && !settings->python)
		return session_misuse(session,
				      "name a file or folder, or an interpreter with --python");
	if (!parse_request(settings, &job.request, &error))
		return session_misuse(session, "%s", error.message);
	note_cuda_versions(&session->screen, &job.request.questions);
	if (!settings->gpus.count && !ask_about_this_machine(&job.request, &no_gpu))
		job.request.is_survey = job.request.has_no_gpu = true;
	if (job.request.is_survey)
		questions_add_generations(&job.request.questions);
	if (settings->python && !python_list_imports(settings->python, &job.imports, &error))
		return session_fail(session, "%s: %s", settings->python, error.message);

	scan_all(session, settings, &job);
	learn_and_ask(job.scans, job.scan_count, ask, &job);
	if (memory_ran_out())
		return STATUS_ERROR;
	check_show(&(struct check_view){&job.check, &session->screen, settings->verbose});
	if (job.request.has_no_gpu && model_has_device_code(&job.scans->model))
		screen_note(&session->screen, "no GPU to ask: %s; name one with --gpu",
			    no_gpu.message);
	return session_conclude(session, &job.scans->model, status_of(job.check.conclusion));
}

const struct command check_command = {
	.name = "check",
	.summary = "will it load on this GPU, and if not, why not?",
	.usage = "[--gpu GPU]... [--driver VERSION] [OPTION]... PATH...",
	.description =
		"Finds the image that the driver would load from each container, and answers:\n"
		"  native     every required container has a usable cubin\n"
		"  jit        some have only PTX, which the driver must first compile\n"
		"  uncertain  it rests on an unpromised rule, or on whether a file is used\n"
		"  partial    some kernels have no image\n"
		"  none       the main code has none\n"
		"Without --gpu it asks this machine. Loading is not proof that a program works.",
	.examples =
		(const struct example[]){
			{"fatscope check --gpu 'RTX 3060' torch.whl",
			 "will this wheel load on that card?"},
			{"fatscope check --gpu 8.6 --driver 535 libtorch_cuda.so",
			 "and with that driver?"},
			{"fatscope check --python python3",
			 "what this Python imports, on this machine's GPU"},
			{"fatscope check --each --gpu 6.1 wheels/*.whl",
			 "which of these do I install?"},
			{"fatscope check --gpu all torch.whl", "which generations does it serve?"},
			{0},
		},
	.options =
		(const struct option[]){
			{"gpu", 'g', OPTION_LIST, offsetof(struct settings, gpus), "GPU",
			 "8.6, sm_86, a name in quotes, or all; may be repeated", NULL},
			{"driver", 'd', OPTION_TEXT, offsetof(struct settings, driver), "VERSION",
			 "535, 535.183.01 or cuda12.2", NULL},
			{"python", 0, OPTION_TEXT, offsetof(struct settings, python), "FILE",
			 "check what this interpreter would import", NULL},
			{"each", 0, OPTION_FLAG, offsetof(struct settings, each), NULL,
			 "a row for each build, or for each of several paths", NULL},
			{"kernels", 0, OPTION_FLAG, offsetof(struct settings, kernels), NULL,
			 "decode what would load, and note kernels that are stubs", NULL},
			{"no-jit", 0, OPTION_FLAG, offsetof(struct settings, no_jit), NULL,
			 "fail when the driver would have to compile PTX", NULL},
			{"verbose", 'v', OPTION_FLAG, offsetof(struct settings, verbose), NULL,
			 "name every file and kernel, and show what is required", NULL},
			{0},
		},
	.settings_size = sizeof(struct settings),
	.takes = TAKES_OUTPUT | TAKES_INPUT | TAKES_RULES | TAKES_NAMES,
	.operands_are_optional = true,
	.run = run,
};
