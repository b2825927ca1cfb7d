// The messages between fatscope and a worker. First the setup, then tasks; each gets one reply.
// A false result means that the other end has gone.
#pragma once

#include "jit/worker/task.h"

// Owns what a received setup or task points to.
struct delivery {
	uint8_t *parts[4];
	bool is_incomplete; // there was no memory for a part
};

#define AUTO_DELIVERY AUTO(delivery_release) struct delivery
void delivery_release(struct delivery *delivery);

bool channel_send_setup(int channel, const struct worker_setup *setup);
bool channel_receive_setup(int channel, struct worker_setup *setup, struct delivery *delivery);

bool channel_send_task(int channel, const struct task *task);
bool channel_receive_task(int channel, struct task *task, struct delivery *delivery);

bool channel_send_reply(int channel, const struct reply *reply);
bool channel_receive_reply(int channel, struct reply *reply);
