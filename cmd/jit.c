#include "view/jit/jit.h"

#include <limits.h>

#include "base/process.h"
#include "cmd/shell/interruption.h"
#include "cmd/shell/session.h"
#include "jit/nvidia/toolkit.h"
#include "paste/questions.h"

#define DEFAULT_TIMEOUT 600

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
	bool all_agree = true;
	vector_each (gpu, &meanings) {
		all_agree &= gpu->sm == meanings.items->sm;
		buffer_join(&numbers, " or ", "%s", capability_name(gpu->sm).text);
		*sm = gpu->sm;
	}
	return all_agree || fail_usage(error, "'%s' may mean %s; give --gpu one of those", typed,
				       buffer_text(&numbers));
}

static bool parse_mode(const struct settings *settings, struct worker_setup *setup,
		       struct error *error)
{
	if (!settings->offline && (settings->gpu || settings->ptxas))
		return fail_usage(error, "--gpu and --ptxas go with --offline; --device picks one "
					 "of this machine's GPUs");
	if (!settings->offline)
		return !settings->device || parse_device(settings->device, &setup->device, error);
	if (settings->device || settings->containers || settings->cache)
		return fail_usage(error, "--device, --containers and --cache need the driver, so "
					 "they do not go with --offline");
	if (!settings->gpu)
		return fail_usage(error, "say which GPU to compile for, as in --offline --gpu 9.0");
	if (settings->ptxas && !program_is_executable(settings->ptxas))
		return fail_usage(error, "--ptxas: %s is not a program", settings->ptxas);
	return parse_gpu(settings->gpu, &setup->sm, error);
}

static enum status run(struct session *session, void *given)
{
	const struct settings *settings = given;
	AUTO_SCAN scan = {0};
	AUTO(jit_release)
	struct jit jit = {
		.options = {.setup = {.backend = settings->offline ? BACKEND_PTXAS : BACKEND_DRIVER,
				      .cache = settings->cache},
			    .containers = settings->containers,
			    .fail_fast = settings->fail_fast,
			    .workers = session->shared.scan.reading.threads,
			    .timeout = settings->timeout ? settings->timeout : DEFAULT_TIMEOUT},
		.sample = settings->sample,
		.seed = MAX(settings->seed, 1),
		.selection = &session->selection,
		.rules = &session->shared.rules,
	};
	struct error error;
	if (!parse_mode(settings, &jit.options.setup, &error))
		return session_misuse(session, "%s", error.message);
	AUTO_FREE char *ptxas = settings->offline ? toolkit_find_ptxas(settings->ptxas) : NULL;
	AUTO_FREE char *nvlink = ptxas ? toolkit_find_nvlink(ptxas) : NULL;
	jit.options.setup.ptxas = ptxas;
	jit.options.setup.nvlink = nvlink;

	session_scan(session, WITH_PAYLOADS, &scan);
	struct jit_view view = {&jit, &session->screen, settings->verbose};
	struct jit_meter meter = {&view, session->screen.bar.ticker.running, clock_seconds(),
				  clock_seconds()};
	progress_bar_stop(&session->screen.bar);
	struct interruption interruption;
	jit.options.is_interrupted = interruption_defer(&interruption);
	jit_run(&jit, &scan, jit_draw_progress, &meter);
	interruption_end(&interruption);
	progress_bar_stop(&session->screen.bar);
	jit_show(&view);

	enum status status = status_of(jit.conclusion);
	if (jit.pool.stop == POOL_BROKEN && jit.pool.trouble.kind == ERROR_USAGE)
		status = session_misuse(session, "%s", jit.pool.trouble.message);
	status = session_conclude(session, &scan.model, status);
	output_flush(&session->screen.out);
	interruption_pass_on(&interruption);
	return status;
}

const struct command jit_command = {
	.name = "jit",
	.summary = "load the PTX on this machine's GPU",
	.usage = "[OPTION]... PATH...",
	.description = "Has the driver compile and load each PTX module, and resolve its kernels.\n"
		       "Those kernels are never launched; a small one of fatscope's own is, under\n"
		       "each .version and .target. The inputs of a device link are linked again.\n"
		       "Passes if some module of every file loaded, and none failed, timed out or\n"
		       "crashed.",
	.examples = {{"fatscope jit --sample 20 libtorch_cuda.so",
		      "does its PTX load here, and how long does that take?"},
		     {"fatscope jit --containers libtorch_cuda.so",
		      "does the driver accept each container, cubins included?"},
		     {"fatscope jit --offline --gpu 9.0 torch.whl",
		      "does its PTX compile for an H100 that I do not have?"}},
	.options = {VALUE("device", 0, TEXT, AT(device), "N",
			  "use this GPU, in the driver's order (0)"),
		    FLAG("containers", 0, AT(containers),
			 "load whole containers, and compare with our prediction"),
		    FLAG("cache", 0, AT(cache), "let the driver use its JIT cache"),
		    FLAG("offline", 0, AT(offline), "compile with ptxas instead; needs --gpu"),
		    VALUE("gpu", 0, TEXT, AT(gpu), "GPU",
			  "compile for this GPU: 9.0, sm_90 or a name"),
		    VALUE("ptxas", 0, TEXT, AT(ptxas), "FILE",
			  "use this ptxas (from PATH, CUDA_HOME or pip)"),
		    VALUE("sample", 0, NUMBER, AT(sample), "N",
			  "try only N modules, the same ones each time"),
		    VALUE("seed", 0, NUMBER, AT(seed), "N", "draw another sample (1)"),
		    VALUE("timeout", 0, NUMBER, AT(timeout), "SECONDS",
			  "give up on a module after this long (600)"),
		    FLAG("fail-fast", 0, AT(fail_fast), "stop at the first module that fails"),
		    FLAG("verbose", 'v', AT(verbose),
			 "list skipped modules too, and show every log whole")},
	.settings_size = sizeof(struct settings),
	.takes = TAKES_OUTPUT | TAKES_INPUT | TAKES_FILTER | TAKES_RULES,
	.run = run,
};
