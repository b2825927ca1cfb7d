#include "cmd/jit.h"

#include <limits.h>

#include "analysis/advice.h"
#include "analysis/gpu_names.h"
#include "base/process.h"
#include "base/terminal.h"
#include "base/text.h"
#include "view/units.h"

#define DEFAULT_TIMEOUT 600
#define SECONDS_BEFORE_PROGRESS 0.3
#define SECONDS_BEFORE_ESTIMATE 2

struct settings {
	const char *device, *gpu, *ptxas;
	uint64_t timeout, sample, seed;
	bool offline, containers, cache, fail_fast, verbose;
};

static bool parse_device(const char *typed, int *device, struct error *error)
{
	struct bytes rest = bytes_of(typed);
	uint64_t number = 0;
	if (!bytes_take_number(&rest, &number) || rest.size || number > INT_MAX)
		return fail_usage(error, "--device takes a number from 0, not '%s'", typed);
	*device = (int)number;
	return true;
}

static bool parse_gpu(const char *typed, uint32_t *sm, struct error *error)
{
	AUTO_FREE gpu_list meanings = {0};
	AUTO_BUFFER numbers = {0};
	if (!gpu_look_up(typed, &meanings, error))
		return false;
	vector_each (gpu, &meanings) {
		buffer_separate(&numbers, " or ");
		buffer_add(&numbers, capability_name(gpu->sm).text);
		*sm = gpu->sm;
	}
	return meanings.count == 1 || fail_usage(error, "'%s' may mean %s; give --gpu one of those",
						 typed, buffer_text(&numbers));
}

static bool parse_mode(const struct settings *settings, struct jit_options *options,
		       struct error *error)
{
	if (!settings->offline && (settings->gpu || settings->ptxas))
		return fail_usage(error, "--gpu and --ptxas go with --offline; --device picks one "
					 "of this machine's GPUs");
	if (!settings->offline)
		return !settings->device || parse_device(settings->device, &options->device, error);
	if (settings->device || settings->containers || settings->cache)
		return fail_usage(error, "--device, --containers and --cache need the driver, so "
					 "they do not go with --offline");
	if (!settings->gpu)
		return fail_usage(error, "say which GPU to compile for, as in --offline --gpu 9.0");
	if (settings->ptxas && !program_is_executable(settings->ptxas))
		return fail_usage(error, "--ptxas: %s is not a program", settings->ptxas);
	return parse_gpu(settings->gpu, &options->sm, error);
}

static char *find_ptxas(const char *named)
{
	const char *home = getenv("CUDA_HOME");
	char *path = named ? string_printf("%s", named) : program_on_path("ptxas");
	if (path || !home || !*home)
		return path;
	path = path_join(home, "bin/ptxas");
	if (path && program_is_executable(path))
		return path;
	free(path);
	return NULL;
}

struct meter {
	struct jit *jit;
	bool is_shown;
	double started, last_drawn;
};

// The pool forks, so the usual bar, which has a thread, cannot be used.
static void draw_progress(void *context, const struct trial_progress *progress)
{
	enum { COLUMNS_FOR_ESTIMATE = 72 };
	struct meter *meter = context;
	double now = clock_seconds();
	double elapsed = now - meter->started;
	if (!meter->is_shown || now - meter->last_drawn < SECONDS_BEFORE_PROGRESS)
		return;
	meter->last_drawn = now;
	meter->jit->session->bar.drawn = true;
	fprintf(stderr, "\r\033[K%s of %s", as_count(progress->done).text,
		as_many(progress->total, jit_noun(meter->jit)).text);
	if (terminal_columns(stderr) < COLUMNS_FOR_ESTIMATE)
		return;
	if (progress->failed)
		fprintf(stderr, ", %s failed", as_count(progress->failed).text);
	// Compile time goes roughly with size.
	if (progress->bytes_done && elapsed >= SECONDS_BEFORE_ESTIMATE)
		fprintf(stderr, ", about %s left",
			as_duration(elapsed *
				    (double)(progress->bytes_total - progress->bytes_done) /
				    (double)progress->bytes_done)
				.text);
}

static void try_modules(struct jit *jit)
{
	bool has_bar = jit->session->bar.ticker.running;
	progress_bar_stop(&jit->session->bar);
	if (pool_open(&jit->pool, &jit->options)) {
		jit->platform.sm = jit->pool.tester.device.sm;
		jit->platform.driver.cuda = jit->options.ptxas ? 0 : jit->pool.tester.cuda;
		jit_plan(jit);
		struct meter meter = {jit, has_bar, clock_seconds(), clock_seconds()};
		trials_run(&jit->trials, &jit->inventory, &jit->pool, draw_progress, &meter);
	}
	pool_close(&jit->pool);
	progress_bar_stop(&jit->session->bar);
}

static enum status report_trouble(struct jit *jit)
{
	AUTO_BUFFER toolkits = {0};
	const struct error *trouble = &jit->pool.trouble;
	if (trouble->kind == ERROR_USAGE)
		return session_misuse(jit->session, "%s", trouble->message);
	session_note(jit->session, "cannot tell: %s", trouble->message);
	if (jit->pool.has_tester)
		return STATUS_CANNOT_TELL;
	if (!jit->options.sm) {
		session_note(jit->session, "this says nothing about the input; without a GPU, "
					   "--offline --gpu GPU compiles its PTX with ptxas");
	} else if (architecture_of(jit->options.sm)) {
		advice_toolkits(jit->options.sm, &toolkits);
		session_note(jit->session, "compute capability %s takes the ptxas of %s",
			     capability_name(jit->options.sm).text, buffer_text(&toolkits));
	}
	return STATUS_CANNOT_TELL;
}

static enum status report(struct jit *jit)
{
	struct session *session = jit->session;
	jit_judge(jit);
	enum status status = jit->answer;
	if (session_wants_json(session)) {
		jit_write_json(jit);
	} else if (jit->pool.has_tester) {
		jit_print_files(jit);
		jit_print_answer(jit);
	}
	if (jit->pool.stop == POOL_BROKEN)
		status = status_worse(status, report_trouble(jit));
	else if (!jit->trials.all.count && !selection_is_everything(&session->selection))
		session_selects_nothing(session, &jit->inventory);
	return session_conclude(session, &jit->inventory, status);
}

static void jit_release(struct jit *jit)
{
	trials_release(&jit->trials);
	free(jit->files.items);
	inventory_release(&jit->inventory);
}

static enum status run(struct session *session, void *given)
{
	const struct settings *settings = given;
	AUTO(jit_release)
	struct jit jit = {
		.session = session,
		.options = {.cache = settings->cache,
			    .containers = settings->containers,
			    .fail_fast = settings->fail_fast,
			    .workers = session->shared.scan.reading.threads,
			    .timeout = settings->timeout ? settings->timeout : DEFAULT_TIMEOUT},
		.sample = settings->sample,
		.seed = MAX(settings->seed, 1),
		.verbose = settings->verbose,
	};
	struct error error;
	if (!parse_mode(settings, &jit.options, &error))
		return session_misuse(session, "%s", error.message);
	AUTO_FREE char *ptxas = settings->offline ? find_ptxas(settings->ptxas) : NULL;
	jit.options.ptxas = ptxas;

	session_scan(session, WITH_PAYLOADS, &jit.inventory);
	if (!inventory_has_device_code(&jit.inventory) || memory_ran_out())
		return report(&jit);
	if (ptxas || !settings->offline) {
		try_modules(&jit);
	} else {
		jit.pool.stop = POOL_BROKEN;
		error_set(&jit.pool.trouble, ERROR_UNSUPPORTED, NO_OFFSET,
			  "ptxas is neither on PATH nor under CUDA_HOME; install the "
			  "nvidia-cuda-nvcc wheel or conda's cuda-nvcc-tools, and name it with "
			  "--ptxas");
	}
	enum status status = report(&jit);
	output_flush(&session->out);
	pool_pass_on_signal(&jit.pool);
	return status;
}

#define AT(field) offsetof(struct settings, field)

const struct command jit_command = {
	.name = "jit",
	.summary = "load the PTX on this machine's GPU",
	.usage = "[OPTION]... PATH...",
	.description = "Has the driver compile and load each PTX module, and resolve its kernels.\n"
		       "Those kernels are never launched; a small one of fatscope's own is, under\n"
		       "each .version and .target. Passes if some module of every file loaded,\n"
		       "and none failed, timed out or crashed.",
	.examples =
		(const struct example[]){
			{"fatscope jit --sample 20 libtorch_cuda.so",
			 "does its PTX load here, and how long does that take?"},
			{"fatscope jit --containers libtorch_cuda.so",
			 "does the driver accept each container, cubins included?"},
			{"fatscope jit --offline --gpu 9.0 torch.whl",
			 "does its PTX compile for an H100 that I do not have?"},
			{0},
		},
	.options =
		(const struct option[]){
			{"device", 0, OPTION_TEXT, AT(device), "N",
			 "use this GPU, in the driver's order (0)", NULL},
			{"containers", 0, OPTION_FLAG, AT(containers), NULL,
			 "load whole containers, and compare with our prediction", NULL},
			{"cache", 0, OPTION_FLAG, AT(cache), NULL,
			 "let the driver use its JIT cache", NULL},
			{"offline", 0, OPTION_FLAG, AT(offline), NULL,
			 "compile with ptxas instead; needs --gpu", NULL},
			{"gpu", 0, OPTION_TEXT, AT(gpu), "GPU",
			 "compile for this GPU: 9.0, sm_90 or a name", NULL},
			{"ptxas", 0, OPTION_TEXT, AT(ptxas), "FILE",
			 "use this ptxas (the one on PATH or under CUDA_HOME)", NULL},
			{"sample", 0, OPTION_NUMBER, AT(sample), "N",
			 "try only N modules, the same ones each time", NULL},
			{"seed", 0, OPTION_NUMBER, AT(seed), "N", "draw another sample (1)", NULL},
			{"timeout", 0, OPTION_NUMBER, AT(timeout), "SECONDS",
			 "give up on a module after this long (600)", NULL},
			{"fail-fast", 0, OPTION_FLAG, AT(fail_fast), NULL,
			 "stop at the first module that fails", NULL},
			{"verbose", 'v', OPTION_FLAG, AT(verbose), NULL,
			 "list skipped modules too, and show every log whole", NULL},
			{0},
		},
	.settings_size = sizeof(struct settings),
	.takes = TAKES_OUTPUT | TAKES_INPUT | TAKES_FILTER | TAKES_ROLES,
	.run = run,
};
