#include "jit/nvidia/driver_load.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/parallel.h"

// Asks the driver to write its complaints into a reply.
struct log_request {
	unsigned options[2];
	void *values[2];
};

static struct log_request request_log(struct reply *reply)
{
	// NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes the size as a pointer's value
	void *size = (void *)(sizeof(reply->log) - 1);
	return (struct log_request){{JIT_ERROR_LOG, JIT_ERROR_LOG_SIZE}, {reply->log, size}};
}

static void refine_compile_error(struct reply *reply)
{
	// The error code for too new an ISA came only with CUDA 11.1.
	static const struct complaint complaints[] = {
		{NEW_ISA_IN_LOG, CAUSE_NEW_ISA}, {UNRESOLVED_IN_LOG, CAUSE_UNRESOLVED}, {0}};
	if (reply->cause == CAUSE_INVALID_PTX)
		reply->cause = cause_in_log(reply->log, complaints, reply->cause);
}

// Driver 580 gives 300 for any fault of a link, so the linker's own words outrank the code.
static const struct complaint link_complaints[] = {
	{DEFINED_TWICE_IN_LOG, CAUSE_UNCLEAR_LINK}, {UNDEFINED_IN_LOG, CAUSE_LINK_FAILED}, {0}};

static bool add_input(const struct libcuda *driver, cuda_link link, struct link_input input,
		      struct reply *reply)
{
	static const unsigned types[] = {[INPUT_CUBIN] = JIT_INPUT_CUBIN,
					 [INPUT_PTX] = JIT_INPUT_PTX,
					 [INPUT_CONTAINER] = JIT_INPUT_CONTAINER};
	// The driver does not change the code, whatever its type says.
	union {
		const void *given;
		void *taken;
	} code = {input.code.data};
	size_t size_with_nul = input.code.size + (input.form == INPUT_PTX);
	char name[32];
	snprintf(name, sizeof(name), "container %" PRIu32, input.container);
	if (driver_succeeds(driver,
			    driver->add_to_link(link, types[input.form], code.taken, size_with_nul,
						name, 0, NULL, NULL),
			    "add an input to a link", reply))
		return true;
	refine_compile_error(reply);
	reply->cause = cause_in_log(reply->log, link_complaints, reply->cause);
	if (reply->cause != CAUSE_MACHINE)
		reply_fail(reply, reply->cause, "input of the device link: %s", name);
	return false;
}

static bool complete(const struct libcuda *driver, cuda_link link, void **cubin,
		     struct reply *reply)
{
	size_t size = 0;
	if (driver_succeeds(driver, driver->complete_link(link, cubin, &size), "link", reply))
		return true;
	enum cause by_code =
		cause_says_nothing_of_code(reply->cause) ? reply->cause : CAUSE_LINK_FAILED;
	reply->cause = cause_in_log(reply->log, link_complaints, by_code);
	return false;
}

static cuda_module link_and_load(const struct libcuda *driver, const struct task *task,
				 struct reply *reply)
{
	struct log_request log = request_log(reply); // must outlive the link
	cuda_link link = NULL;
	cuda_module module = NULL;
	void *cubin = NULL;
	reply->linked_inputs = task->input_count;
	if (!driver->begin_link || !driver->add_to_link || !driver->complete_link ||
	    !driver->destroy_link) {
		reply_fail(reply, CAUSE_UNEXPECTED, "this driver has no linker");
		return NULL;
	}
	if (!driver_succeeds(
		    driver,
		    driver->begin_link(COUNT_OF(log.options), log.options, log.values, &link),
		    "begin a link", reply))
		return NULL;
	struct bytes inputs = task->inputs;
	struct link_input input;
	while (link_input_take(&inputs, &input) && add_input(driver, link, input, reply))
		;
	bool has_loaded = !reply->cause && complete(driver, link, &cubin, reply) &&
			  driver_succeeds(driver, driver->load(&module, cubin),
					  "load the linked module", reply);
	driver_succeeds(driver, driver->destroy_link(link), "end a link", reply);
	return has_loaded ? module : NULL;
}

// Only the Ex call gives a log. The plain one comes first, being what most programs use.
static void fetch_log(const struct libcuda *driver, const struct task *task, struct reply *reply)
{
	struct log_request log = request_log(reply);
	cuda_module module = NULL;
	if (!driver->load_with_options(&module, task->image.data, COUNT_OF(log.options),
				       log.options, log.values))
		driver->unload(module);
}

cuda_module driver_load(const struct libcuda *driver, const struct task *task, struct reply *reply)
{
	if (task->kind == TASK_LINK)
		return link_and_load(driver, task, reply);
	cuda_module module = NULL;
	double start = clock_seconds();
	cuda_result code = driver->load(&module, task->image.data);
	if (!code)
		return module;
	if (code == DRIVER_NO_BINARY_FOR_GPU && task->input_count)
		return link_and_load(driver, task, reply);
	reply->seconds = clock_seconds() - start;
	fetch_log(driver, task, reply);
	driver_succeeds(driver, code, "load the module", reply);
	refine_compile_error(reply);
	return NULL;
}
