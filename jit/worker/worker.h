// A child process that performs tasks, so that a hang or a crash costs one of them.
// It is this program, started anew, so the driver is never loaded into the parent.
#pragma once

#include "base/child.h"
#include "jit/worker/task.h"

#define WORKER_ROLE "--internal-worker"

// The worker's side: opens the backend, and performs tasks until the channel ends.
void worker_serve(int channel);

// Does not return if the arguments, with argv[0] first, are a worker's. Any main() that calls
// fatscope_main() with arguments of its own must call this first.
static inline void become_worker_if_asked(const char *const arguments[], size_t count)
{
	child_serve_if_asked(WORKER_ROLE, arguments, count, worker_serve);
}

struct worker {
	struct child child;
	struct file errors; // what it has written to standard error
};

// Its first reply says whether its backend could be opened.
bool worker_start(struct worker *worker, const struct worker_setup *setup, struct error *error);

// These fail when the worker has died.
bool worker_send(struct worker *worker, const struct task *task);
bool worker_receive(struct worker *worker, struct reply *reply);

// Waits up to `patience` seconds for it to exit, then kills it with all that it started.
// `epitaph`, unless NULL, gets its last words and how it ended.
void worker_stop(struct worker *worker, double patience, struct reply *epitaph);
