// Running other programs. Arguments go to them as they are, never through a shell.
#pragma once

#include "base/file.h"

#define KILLED_BY 128

// The program called `name`, with or without its PROGRAM_SUFFIX, as a new string; or NULL.
char *program_on_path(const char *name);
// `folder` may be NULL or empty.
char *program_in(const char *folder, const char *name);
bool program_is_executable(const char *path);

// For a status above KILLED_BY.
const char *process_crash_text(int status);

// Runs arguments[0], which is a path, to the end, and collects what it writes. NULL for `input` or
// `errors` gives /dev/null. *status is the exit status, or KILLED_BY plus the signal.
bool process_run(const char *const arguments[], const struct file *input, struct buffer *output,
		 struct buffer *errors, int *status, struct error *error);
// The part of that which differs between systems.
bool process_collect(const char *const arguments[], const struct file *input,
		     const struct file *errors, struct buffer *output, int *status,
		     struct error *error);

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
