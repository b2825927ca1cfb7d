// A worker's side of the channel.
#include "jit/worker/channel.h"
#include "jit/worker/worker.h"

static bool serve_one(int channel, const struct backend *backend, void *state)
{
	AUTO_DELIVERY delivery = {0};
	struct task task;
	struct reply reply = {0};
	if (!channel_receive_task(channel, &task, &delivery))
		return false;
	if (delivery.is_incomplete)
		reply_fail(&reply, CAUSE_NO_MEMORY, "out of memory");
	else
		backend->perform(state, &task, &reply);
	return channel_send_reply(channel, &reply);
}

void worker_serve(int channel)
{
	static const struct backend *const backends[] = {
		[BACKEND_DRIVER] = &driver_backend,
		[BACKEND_PTXAS] = &ptxas_backend,
		[BACKEND_DEVICE_LIST] = &device_list_backend,
	};
	AUTO_DELIVERY delivery = {0};
	struct worker_setup setup;
	if (!channel_receive_setup(channel, &setup, &delivery) ||
	    setup.backend >= COUNT_OF(backends))
		return;

	const struct backend *backend = backends[setup.backend];
	AUTO_FREE void *state = memory_array(1, backend->state_bytes);
	struct reply greeting = {0};
	struct error error;
	if (!state || delivery.is_incomplete) {
		reply_fail(&greeting, CAUSE_MACHINE, "out of memory");
	} else if (!backend->open(state, &setup, &greeting.tester, &error)) {
		reply_fail(&greeting, CAUSE_MACHINE, "%s", error.message);
		greeting.is_misuse = error.kind == ERROR_USAGE;
	}
	if (!channel_send_reply(channel, &greeting) || greeting.cause)
		return;
	while (serve_one(channel, backend, state))
		;
	if (backend->close)
		backend->close(state);
}
