#include "jit/worker/devices.h"

#include "base/parallel.h"
#include "jit/worker/worker.h"

// Without persistence mode, the driver takes seconds to wake each GPU.
#define SECONDS_TO_ANSWER 300
#define SECONDS_TO_CLOSE 2

static bool await_reply(struct worker *worker, struct reply *reply, struct error *error)
{
	const struct child *child = &worker->child;
	bool has_spoken = false;
	double deadline = clock_seconds() + SECONDS_TO_ANSWER;
	while (!children_wait(&child, 1, 1000, &has_spoken) || !has_spoken)
		if (clock_seconds() > deadline)
			return fail(error, ERROR_IO, NO_OFFSET,
				    "the NVIDIA driver gave no answer within %d s",
				    SECONDS_TO_ANSWER);
	if (worker_receive(worker, reply))
		return !reply->cause || fail(error, ERROR_IO, NO_OFFSET, "%s", reply->log);
	worker_stop(worker, SECONDS_TO_CLOSE, reply);
	return fail(error, ERROR_IO, NO_OFFSET, "the driver did not start: %s", reply->log);
}

static bool list_devices(struct worker *worker, struct devices *found, struct error *error)
{
	struct reply reply = {0};
	bool has_started = await_reply(worker, &reply, error);
	found->file = reply.tester.file;
	if (!has_started)
		return false;
	found->cuda = reply.tester.cuda;
	for (int left = reply.tester.device_count; left > 0; left--) {
		// If it has died, the reply will be missed.
		worker_send(worker, &(struct task){.kind = TASK_DESCRIBE});
		if (!await_reply(worker, &reply, error))
			return false;
		if (!vector_add(&found->all, reply.tester.device))
			return fail_memory(error);
	}
	return true;
}

bool devices_query(struct devices *devices, struct error *error)
{
	struct worker worker;
	AUTO_FREE struct devices found = {0};
	if (!worker_start(&worker, &(struct worker_setup){.backend = BACKEND_DEVICE_LIST}, error))
		return false;
	bool has_listed = list_devices(&worker, &found, error);
	// It has no context to release.
	worker_stop(&worker, 0, NULL);
	devices->file = found.file;
	if (has_listed) {
		*devices = found;
		found.all.items = NULL;
	}
	return has_listed;
}
