// Describes this machine's GPUs. It creates no context, so a busy GPU is listed too.
#include "jit/nvidia/libcuda.h"
#include "jit/worker/task.h"

struct device_list {
	struct libcuda driver;
	int next;
};

static bool open_list(void *state, const struct worker_setup *setup UNUSED, struct tester *tester,
		      struct error *error)
{
	struct device_list *list = state;
	bool has_started = libcuda_open(&list->driver, error);
	tester->file = list->driver.file;
	tester->cuda = list->driver.cuda;
	tester->device_count = list->driver.device_count;
	return has_started;
}

static void describe_next(void *state, const struct task *task UNUSED, struct reply *reply)
{
	struct device_list *list = state;
	struct error error;
	if (!libcuda_describe(&list->driver, list->next++, &reply->tester.device, &error))
		reply_fail(reply, CAUSE_MACHINE, "%s", error.message);
}

const struct backend device_list_backend = {sizeof(struct device_list), open_list, describe_next,
					    NULL};
