// Hands tasks to worker processes, and replaces those that hang or die. It all happens on the
// caller's thread: a worker ends with the thread that started it.
#pragma once

#include <signal.h>

#include "jit/worker/worker.h"

struct jit_options {
	struct worker_setup setup;
	bool containers, fail_fast;
	unsigned workers;
	uint64_t timeout; // seconds, for one module, one input of a link, or one worker's start
	const volatile sig_atomic_t *is_interrupted; // the pool stops once this is set; may be NULL
};

static inline bool jit_is_offline(const struct jit_options *options)
{
	return options->setup.backend == BACKEND_PTXAS;
}

enum pool_stop {
	POOL_RUNNING,
	POOL_STOPPED,	  // by the caller
	POOL_INTERRUPTED, // see `is_interrupted`
	POOL_BROKEN,	  // by the machine: see `trouble`
};

struct pool_listener {
	void (*replied)(void *context, size_t ticket, const struct reply *reply);
	void (*waiting)(void *context); // several times a second
	void *context;
};

struct pool {
	const struct jit_options *options;
	struct pool_listener listener; // set it before the first task
	struct slot *slots;
	unsigned limit; // falls if the GPU has no room for more workers
	bool has_tester;
	struct tester tester;
	enum pool_stop stop;
	struct error trouble;
};

// Starts one worker and waits for it; more come as they are needed. False once the pool has
// stopped.
bool pool_open(struct pool *pool, const struct jit_options *options);
// Waits for a free worker. Does nothing once the pool has stopped.
void pool_submit(struct pool *pool, const struct task *task, size_t ticket);
// Waits for every reply, unless the pool stops.
void pool_drain(struct pool *pool);
// Leaves no worker behind. Does nothing to a zeroed or closed pool.
void pool_close(struct pool *pool);
