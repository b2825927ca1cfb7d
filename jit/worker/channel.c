#include "jit/worker/channel.h"

#include "base/child.h"

static bool skip_all(int channel, size_t size)
{
	char ignored[4 * KIB];
	for (size_t left = size; left; left -= MIN(left, sizeof(ignored)))
		if (!child_receive(channel, ignored, MIN(left, sizeof(ignored))))
			return false;
	return true;
}

static bool send_part(int channel, struct bytes part)
{
	return child_send(channel, &part.size, sizeof(part.size)) &&
	       child_send(channel, part.data, part.size);
}

static bool receive_part(int channel, struct delivery *delivery, size_t index, struct bytes *part)
{
	size_t size = 0;
	if (!child_receive(channel, &size, sizeof(size)))
		return false;
	uint8_t *data = delivery->parts[index] = memory_array(size + 1, 1);
	*part = (struct bytes){data, data ? size : 0};
	delivery->is_incomplete |= !data;
	return data ? child_receive(channel, data, size) : skip_all(channel, size);
}

void delivery_release(struct delivery *delivery)
{
	array_each (part, delivery->parts)
		free(*part);
}

// A struct goes as it is, and then what it points to. The receiver replaces the pointers.
bool channel_send_setup(int channel, const struct worker_setup *setup)
{
	return child_send(channel, setup, sizeof(*setup)) &&
	       send_part(channel, bytes_of(setup->ptxas ? setup->ptxas : "")) &&
	       send_part(channel, bytes_of(setup->nvlink ? setup->nvlink : ""));
}

bool channel_receive_setup(int channel, struct worker_setup *setup, struct delivery *delivery)
{
	struct bytes ptxas;
	struct bytes nvlink;
	if (!child_receive(channel, setup, sizeof(*setup)) ||
	    !receive_part(channel, delivery, 0, &ptxas) ||
	    !receive_part(channel, delivery, 1, &nvlink))
		return false;
	setup->ptxas = ptxas.size ? (const char *)ptxas.data : NULL;
	setup->nvlink = nvlink.size ? (const char *)nvlink.data : NULL;
	return true;
}

bool channel_send_task(int channel, const struct task *task)
{
	return child_send(channel, task, sizeof(*task)) && send_part(channel, task->image) &&
	       send_part(channel, task->kernels) && send_part(channel, task->inputs) &&
	       send_part(channel, task->folder);
}

bool channel_receive_task(int channel, struct task *task, struct delivery *delivery)
{
	return child_receive(channel, task, sizeof(*task)) &&
	       receive_part(channel, delivery, 0, &task->image) &&
	       receive_part(channel, delivery, 1, &task->kernels) &&
	       receive_part(channel, delivery, 2, &task->inputs) &&
	       receive_part(channel, delivery, 3, &task->folder);
}

bool channel_send_reply(int channel, const struct reply *reply)
{
	return child_send(channel, reply, sizeof(*reply));
}

bool channel_receive_reply(int channel, struct reply *reply)
{
	// The driver shares the worker's memory, so the reply is not taken on trust.
	if (!child_receive(channel, reply, sizeof(*reply)) || reply->cause >= CAUSE_COUNT)
		return false;
	reply->log[sizeof(reply->log) - 1] = '\0';
	reply->error[sizeof(reply->error) - 1] = '\0';
	reply->tester.device.name[sizeof(reply->tester.device.name) - 1] = '\0';
	return true;
}
