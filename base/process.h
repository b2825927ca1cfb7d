// Running other programs. Arguments go to them as they are, never through a shell.
#pragma once

#include "base/file.h"

// The first executable called `name` on $PATH, as a new string; or NULL.
char *program_on_path(const char *name);
bool program_is_executable(const char *path);

struct process {
	int id; // 0 when none is running
	struct file output;
};

// Starts arguments[0], which is a path. Its standard output is read from process->output.
// `input` becomes its standard input, and `errors` its standard error; NULL gives /dev/null.
bool process_start(const char *const arguments[], const struct file *input,
		   const struct file *errors, struct process *process, struct error *error);

// Starts this program again, with these arguments after its name, in a process group of its own
// and with no standard output. `errors` may be NULL. The caller must reap it.
bool process_start_self(const char *const arguments[], const struct file *input,
			const struct file *errors, int *id, struct error *error);

// Waits, and returns the exit status, or 128 plus the signal.
int process_finish(struct process *process);
// Ends the process if it still runs.
void process_release(struct process *process);

// Runs to the end, and collects what it writes.
bool process_run(const char *const arguments[], const struct file *input, struct buffer *output,
		 struct buffer *errors, int *status, struct error *error);
