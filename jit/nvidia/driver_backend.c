// Loads modules and runs the probe on a GPU.
#include <inttypes.h>

#include "base/parallel.h"
#include "jit/nvidia/driver_load.h"
#include "jit/nvidia/probe_kernel.h"

#define PROBE_SEED 0x9e3779b1U

struct opened_gpu {
	struct libcuda driver;
	int device;
};

// The driver reads these in cuInit. Lazy loading or a cache could let a load pass uncompiled.
static bool set_environment(const struct worker_setup *setup)
{
	static const char *const unwanted[] = {"CUDA_DISABLE_PTX_JIT", "CUDA_DISABLE_JIT",
					       "CUDA_FORCE_PTX_JIT", "CUDA_FORCE_JIT"};
	array_each (name, unwanted)
		unsetenv(*name);
	return setenv("CUDA_MODULE_LOADING", "EAGER", 1) == 0 &&
	       setenv("CUDA_MODULE_DATA_LOADING", "EAGER", 1) == 0 &&
	       (setup->cache || setenv("CUDA_CACHE_DISABLE", "1", 1) == 0);
}

static bool open_gpu(void *state, const struct worker_setup *setup, struct tester *tester,
		     struct error *error)
{
	struct opened_gpu *gpu = state;
	struct libcuda *driver = &gpu->driver;
	cuda_context context = NULL;
	if (!set_environment(setup))
		return fail_memory(error);
	if (!libcuda_open(driver, error))
		return false;
	if (setup->device >= driver->device_count)
		return fail_usage(error, "there is no device %d: the driver has %d, counted from 0",
				  setup->device, driver->device_count);
	if (!libcuda_describe(driver, setup->device, &tester->device, error))
		return false;
	tester->cuda = driver->cuda;
	if (tester->device.is_prohibited)
		return fail(
			error, ERROR_IO, NO_OFFSET,
			"the GPU's compute mode is Prohibited, so no process can use it; root can "
			"change that with 'nvidia-smi --compute-mode=DEFAULT'");
	cuda_result code = driver->get_device(&gpu->device, setup->device);
	code = code ? code : driver->retain_context(&context, gpu->device);
	code = code ? code : driver->set_context(context);
	return libcuda_check(driver, code, "create a context", error);
}

static void close_gpu(void *state)
{
	const struct opened_gpu *gpu = state;
	if (gpu->driver.release_context)
		gpu->driver.release_context(gpu->device);
}

static bool resolve_by_name(const struct libcuda *driver, cuda_module module, struct bytes names,
			    struct reply *reply)
{
	for (; names.size; reply->kernels++) {
		const char *name = (const char *)bytes_split(&names, '\0').data;
		cuda_function function = NULL;
		if (driver_succeeds(driver, driver->get_function(&function, module, name),
				    "resolve a kernel", reply))
			continue;
		if (reply->cause != CAUSE_MACHINE)
			reply_fail(reply, reply->cause, "kernel: %s", name);
		return false;
	}
	return true;
}

static void resolve_all(const struct libcuda *driver, cuda_module module, struct reply *reply)
{
	unsigned count = 0;
	if (!driver_succeeds(driver, driver->count_functions(&count, module), "count the kernels",
			     reply))
		return;
	AUTO_FREE cuda_function *functions = memory_array(count, sizeof(cuda_function));
	cuda_result code = functions ? 0 : DRIVER_OUT_OF_MEMORY;
	if (!code && count)
		code = driver->list_functions(functions, count, module);
	for (unsigned i = 0; !code && i < count; i++)
		code = driver->load_function(functions[i]);
	if (driver_succeeds(driver, code, "load a kernel", reply))
		reply->kernels = MAX(reply->kernels, count);
}

static void resolve_kernels(const struct libcuda *driver, const struct task *task,
			    cuda_module module, struct reply *reply)
{
	bool can_list = driver->count_functions && driver->list_functions && driver->load_function;
	// A container's names are those of the image that we expect the driver to choose, so its
	// own list is better. But a link passes in silence over an input that has no image.
	bool by_name = task->kind != TASK_CONTAINER || !can_list || reply->linked_inputs;
	if (by_name && !resolve_by_name(driver, module, task->kernels, reply)) {
		if (task->kind == TASK_LOOKUP && reply->cause == CAUSE_NO_KERNEL)
			reply->cause = CAUSE_LOST_IN_LINK;
		else if (task->kind == TASK_CONTAINER && reply->linked_inputs &&
			 reply->cause == CAUSE_NO_KERNEL)
			reply->cause = CAUSE_NO_IMAGE;
	} else if (can_list && task->kind != TASK_LOOKUP) {
		resolve_all(driver, module, reply);
	}
}

static cuda_result launch_probe(const struct libcuda *driver, cuda_module module,
				uint32_t values[static PROBE_THREADS])
{
	size_t size = PROBE_THREADS * sizeof(*values);
	cuda_function function = NULL;
	cuda_address memory = 0;
	uint32_t seed = PROBE_SEED;
	void *arguments[] = {&memory, &seed};
	cuda_result code = driver->get_function(&function, module, PROBE_KERNEL);
	code = code ? code : driver->allocate(&memory, size);
	if (code)
		return code;
	// Zeroed first: the memory may still hold what the last probe wrote.
	code = driver->copy_in(memory, values, size);
	if (!code)
		code = driver->launch(function, 1, 1, 1, PROBE_THREADS, 1, 1, 0, NULL, arguments,
				      NULL);
	code = code ? code : driver->synchronize();
	code = code ? code : driver->copy_out(values, memory, size);
	cuda_result freed = driver->deallocate(memory);
	return code ? code : freed;
}

static void run_probe(const struct libcuda *driver, cuda_module module, struct reply *reply)
{
	uint32_t values[PROBE_THREADS] = {0};
	cuda_result code = launch_probe(driver, module, values);
	driver_succeeds(driver, code, "run the probe kernel", reply);
	if (driver_error_is_trap(code))
		reply->cause = CAUSE_PROBE_TRAPPED;
	for (uint32_t i = 0; !reply->cause && i < PROBE_THREADS; i++)
		if (values[i] != probe_kernel_value(PROBE_SEED, i))
			reply_fail(reply, CAUSE_WRONG_OUTPUT,
				   "thread %" PRIu32 " wrote %#" PRIx32 ", not %#" PRIx32, i,
				   values[i], probe_kernel_value(PROBE_SEED, i));
}

static void try_module(void *state, const struct task *task, struct reply *reply)
{
	const struct libcuda *driver = &((const struct opened_gpu *)state)->driver;
	double start = clock_seconds();
	cuda_module module = driver_load(driver, task, reply);
	if (module && !reply->cause)
		resolve_kernels(driver, task, module, reply);
	// No kernel was asked for by name, so what is not found is a function that the cubin calls.
	if (task->kind == TASK_CONTAINER && reply->cause == CAUSE_NO_KERNEL && !reply->log[0])
		reply->cause = CAUSE_UNRESOLVED;
	// A refused image has its time already, without that of fetching the log.
	if (module || reply->linked_inputs)
		reply->seconds = clock_seconds() - start;
	if (!module)
		return;
	if (task->kind == TASK_PROBE && !reply->cause)
		run_probe(driver, module, reply);
	driver_succeeds(driver, driver->unload(module), "unload the module", reply);
}

const struct backend driver_backend = {sizeof(struct opened_gpu), open_gpu, try_module, close_gpu};
