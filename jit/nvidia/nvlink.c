// Does a device link again with ptxas and nvlink, as the driver would.
#include <inttypes.h>

#include "base/names.h"
#include "base/new_file.h"
#include "base/process.h"
#include "fatbin/cubin.h"
#include "jit/nvidia/offline.h"

static const struct tool nvlink = {
	"nvlink",
	(const struct complaint[]){
		{"is not defined for option", CAUSE_UNFIT_NVLINK},
		{"newer than toolkit", CAUSE_UNFIT_NVLINK},
		{"Memory allocation failure", CAUSE_NO_MEMORY},
		{DEFINED_TWICE_IN_LOG, CAUSE_UNCLEAR_LINK},
		// What it calls fatal is mostly about the form of its files, not about the code.
		{"error  ", CAUSE_LINK_FAILED},
		{0},
	},
	CAUSE_UNFIT_NVLINK,
};

static bool store_input(const struct worker_setup *setup, const char *path, struct link_input input,
			struct reply *reply)
{
	AUTO_BUFFER compiled = {0};
	struct error error;
	if (input.form == INPUT_PTX &&
	    !ptxas_compile(setup, input.code, input.is_exact, true, &compiled, reply)) {
		if (reply->cause != CAUSE_MACHINE)
			reply_fail(reply, reply->cause,
				   "input of the device link: container %" PRIu32, input.container);
		return false;
	}
	if (new_file_write(path, compiled.size ? buffer_view(&compiled) : input.code, 0, &error))
		return true;
	reply_fail(reply, CAUSE_MACHINE, "%s: %s", path, error.message);
	return false;
}

// nvlink passes over a file whose name does not end in .cubin, and still succeeds.
static bool store_inputs(const struct worker_setup *setup, const struct task *task,
			 string_list *arguments, struct reply *reply)
{
	struct bytes inputs = task->inputs;
	for (struct link_input input; link_input_take(&inputs, &input);) {
		char *path = string_printf("%s/container-%" PRIu32 ".cubin",
					   (const char *)task->folder.data, input.container);
		if (!string_list_take(arguments, path)) {
			reply_fail(reply, CAUSE_NO_MEMORY, "out of memory");
			return false;
		}
		if (!store_input(setup, path, input, reply))
			return false;
	}
	return true;
}

// The folder's name is new each time, and means nothing to the reader.
static void append_without_folder(struct bytes log, struct bytes folder, struct buffer *into)
{
	for (size_t at; (at = bytes_find(log, folder)) != NOT_FOUND;) {
		buffer_append(into, bytes_slice(log, 0, at));
		log = bytes_from(log, at + folder.size + strlen("/"));
	}
	buffer_append(into, log);
}

static bool run_nvlink(const struct worker_setup *setup, const struct task *task,
		       const string_list *inputs, struct buffer *cubin, struct reply *reply)
{
	struct arch_option arch = arch_option_for(setup->sm, task->is_exact);
	const char *const fixed[] = {setup->nvlink, arch.text, "-o", TOOL_OUTPUT};
	AUTO_FREE const char **arguments =
		memory_array(COUNT_OF(fixed) + inputs->count + 1, sizeof(*arguments));
	if (!arguments) {
		reply_fail(reply, CAUSE_NO_MEMORY, "out of memory");
		return false;
	}
	memcpy(arguments, fixed, sizeof(fixed));
	for (size_t i = 0; i < inputs->count; i++)
		arguments[COUNT_OF(fixed) + i] = inputs->items[i];

	AUTO_BUFFER said = {0};
	AUTO_BUFFER log = {0};
	struct error error;
	int status = 0;
	struct tool_run run = {arguments, LITERAL(""), (const char *)task->folder.data};
	if (!process_run_tool(run, cubin, &said, &status, &error)) {
		reply_fail(reply, CAUSE_MACHINE, "%s", error.message);
	} else if (status || !cubin_has_magic(buffer_view(cubin))) {
		append_without_folder(buffer_view(&said), task->folder, &log);
		tool_explain_failure(&nvlink, buffer_text(&log), status, reply);
	}
	return !reply->cause;
}

static void find_kernels(struct bytes linked, struct bytes wanted, struct reply *reply)
{
	AUTO_ELF_IMAGE cubin = {0};
	AUTO(cubin_resources_release) struct cubin_resources resources = {0};
	AUTO(names_release) struct names kernels = {0};
	struct error error;
	if (!cubin_open(linked, &cubin, &error) ||
	    !cubin_read_resources(&cubin, &resources, &error)) {
		reply_fail(reply, CAUSE_UNFIT_NVLINK, "nvlink's output: %s", error.message);
		return;
	}
	vector_each (function, &resources.functions)
		if (function->is_kernel && !names_add(&kernels, function->name))
			reply->cause = CAUSE_NO_MEMORY;
	for (; !reply->cause && wanted.size; reply->kernels++) {
		struct bytes name = bytes_split(&wanted, '\0');
		if (!names_find(&kernels, name))
			reply_fail(reply, CAUSE_NO_KERNEL, "kernel: %s", (const char *)name.data);
	}
}

void nvlink_link(const struct worker_setup *setup, const struct task *task, struct reply *reply)
{
	AUTO(string_list_release) string_list inputs = {0};
	AUTO_BUFFER cubin = {0};
	if (!setup->nvlink) {
		reply_fail(reply, CAUSE_UNFIT_NVLINK,
			   "there is no nvlink beside ptxas, or on PATH");
		return;
	}
	reply->linked_inputs = task->input_count;
	if (store_inputs(setup, task, &inputs, reply) &&
	    run_nvlink(setup, task, &inputs, &cubin, reply))
		find_kernels(buffer_view(&cubin), task->kernels, reply);
}
