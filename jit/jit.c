#include "jit/jit.h"

#include "scan/learn/learn.h"

static void try_modules(struct jit *jit, struct scan *scan, trial_watcher *watch, void *context)
{
	if (pool_open(&jit->pool, &jit->options)) {
		jit->platform.sm = jit->pool.tester.device.sm;
		jit->platform.driver.cuda =
			jit_is_offline(&jit->options) ? 0 : jit->pool.tester.cuda;
		learn_and_ask(scan, 1, jit_plan, jit);
		trials_run(&jit->trials, scan, &jit->pool, watch, context);
	}
	pool_close(&jit->pool);
}

void jit_run(struct jit *jit, struct scan *scan, trial_watcher *watch, void *context)
{
	bool has_work = model_has_device_code(&scan->model) && !memory_ran_out();
	jit->model = &scan->model;
	if (has_work && jit_is_offline(&jit->options) && !jit->options.setup.ptxas) {
		jit->pool.stop = POOL_BROKEN;
		error_set(&jit->pool.trouble, ERROR_UNSUPPORTED, NO_OFFSET,
			  "ptxas is neither on PATH nor under CUDA_HOME, nor among python3's "
			  "packages; install the "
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
