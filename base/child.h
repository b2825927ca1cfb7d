// This program, started anew, with a private channel to it. However we end, it ends too, with all
// that it started. The terminal's Ctrl-C does not reach it, since that would look like a crash.
#pragma once

#include "base/file.h"

struct child {
	int id;	   // 0 when none is running
	int group; // it, and all that it starts
	struct file channel;
	char *folder; // on Windows, for the temporary files of a child that may be killed
};

// `role` is its first argument. `errors` becomes its standard error. A child without one must
// write no temporary file.
bool child_start(const char *role, const struct file *errors, struct child *child,
		 struct error *error);
// The child's side. Returns unless these are the arguments of a child with that role.
void child_serve_if_asked(const char *role, const char *const arguments[], size_t count,
			  void (*serve)(int channel));

// For either end. These move all the bytes, or fail because the other end has gone.
bool child_send(int channel, const void *data, size_t size);
bool child_receive(int channel, void *into, size_t size);

// Waits until one of the children has written or died, and says which. NULL ones are passed over.
// `count` is at most MAX_THREADS. False if the wait was interrupted, and nothing is known.
bool children_wait(const struct child *const children[], size_t count, unsigned milliseconds,
		   bool has_spoken[]);

// Ends the child's input.
void child_dismiss(struct child *child);

struct child_end {
	char text[80]; // "exited with 3", "ended: Segmentation fault"
};

// Waits up to `patience` seconds for it to exit, then kills it with all that it started.
struct child_end child_stop(struct child *child, double patience);

// A process that is stuck inside the GPU's kernel module outlasts even a kill.
#define SECONDS_TO_DIE 5
// For a transfer that has begun; the other end is doing nothing else.
#define SECONDS_TO_TRANSFER 30
