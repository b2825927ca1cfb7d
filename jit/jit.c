#include "jit/jit.h"

#include "base/process.h"
#include "scan/learn.h"

char *jit_find_ptxas(const char *named)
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

static void try_modules(struct jit *jit, struct scan *scan, trial_watcher *watch, void *context)
{
	if (pool_open(&jit->pool, &jit->options)) {
		jit->platform.sm = jit->pool.tester.device.sm;
		jit->platform.driver.cuda = jit->options.ptxas ? 0 : jit->pool.tester.cuda;
		learn_and_ask(scan, 1, jit_plan, jit);
		trials_run(&jit->trials, scan, &jit->pool, watch, context);
	}
	pool_close(&jit->pool);
}

void jit_run(struct jit *jit, struct scan *scan, bool is_offline, trial_watcher *watch,
	     void *context)
{
	bool has_work = model_has_device_code(&scan->model) && !memory_ran_out();
	jit->model = &scan->model;
	if (has_work && is_offline && !jit->options.ptxas) {
		jit->pool.stop = POOL_BROKEN;
		error_set(&jit->pool.trouble, ERROR_UNSUPPORTED, NO_OFFSET,
			  "ptxas is neither on PATH nor under CUDA_HOME; install the "
			  "nvidia-cuda-nvcc wheel or conda's cuda-nvcc-tools");
	} else if (has_work) {
		try_modules(jit, scan, watch, context);
	}
	learn_and_ask(scan, 1, jit_judge, jit);
}

void jit_release(struct jit *jit)
{
	trials_release(&jit->trials);
	free(jit->files.items);
}
