// Running other programs. Arguments go to them as they are, never through a shell.
#pragma once

#include "base/file.h"

#define KILLED_BY 128

// The program called `name`, with or without its PROGRAM_SUFFIX, as a new string; or NULL.
char *program_on_path(const char *name);
// `folder` may be NULL or empty.
char *program_in(const char *folder, const char *name);
bool program_is_executable(const char *path);

struct process {
	int id; // 0 when none is running
	struct file output;
};

// Starts arguments[0], which is a path. Its standard output is read from process->output.
// `input` becomes its standard input, and `errors` its standard error; NULL gives /dev/null.
bool process_start(const char *const arguments[], const struct file *input,
		   const struct file *errors, struct process *process, struct error *error);

// Waits, and returns the exit status, or KILLED_BY plus the signal.
int process_finish(struct process *process);
// For a status above KILLED_BY.
const char *process_crash_text(int status);
// Ends the process if it still runs.
void process_release(struct process *process);

// Runs to the end, and collects what it writes.
bool process_run(const char *const arguments[], const struct file *input, struct buffer *output,
		 struct buffer *errors, int *status, struct error *error);
// A run of a tool that takes only files.
struct tool_run {
	const char *const *arguments; // TOOL_INPUT names `input`, and TOOL_OUTPUT the output
	struct bytes input;
	const char *folder; // a scratch folder with more of its inputs, or NULL
};

// Without TOOL_OUTPUT, the output is what it prints. Lines of text end in "\n" alone.
bool process_run_tool(struct tool_run run, struct buffer *output, struct buffer *errors,
		      int *status, struct error *error);

// Appends the rest of an open file or pipe.
bool file_collect(struct file *file, struct buffer *into, struct error *error);
