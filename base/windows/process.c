#include "base/process.h"

#include <signal.h>

#include "base/new_file.h"
#include "base/temporary.h"
#include "base/windows/win32.h"

static int wait_for(PROCESS_INFORMATION process)
{
	DWORD code = 127;
	WaitForSingleObject(process.hProcess, INFINITE);
	GetExitCodeProcess(process.hProcess, &code);
	CloseHandle(process.hThread);
	CloseHandle(process.hProcess);
	if (code == STATUS_CONTROL_C_EXIT)
		return KILLED_BY + SIGINT;
	// NVIDIA's tools exit with -1.
	return is_crash_code(code) ? KILLED_BY + SIGSEGV : (int)MIN(code, 255);
}

bool process_collect(const char *const arguments[], const struct file *input,
		     const struct file *errors, struct buffer *output, int *status,
		     struct error *error)
{
	HANDLE ends[2];
	PROCESS_INFORMATION process;
	if (!CreatePipe(&ends[0], &ends[1], NULL, 64 * KIB))
		return fail_windows(error, "cannot run %s", arguments[0]);
	AUTO_FILE read_end = file_of_handle(ends[0]);
	AUTO_FILE write_end = file_of_handle(ends[1]);
	struct launch launch = {.arguments = arguments, .streams = {input, &write_end, errors}};
	if (!launch_program(&launch, &process, error))
		return false;
	file_close(&write_end);
	bool has_all = file_collect(&read_end, output, error);
	if (!has_all)
		TerminateProcess(process.hProcess, 1);
	*status = wait_for(process);
	return has_all;
}

const char *process_crash_text(int status)
{
	return status == KILLED_BY + SIGINT ? "it was interrupted" : "it crashed";
}

static bool collect_lines(struct file *file, struct buffer *into, struct error *error)
{
	if (!file_seek(file, 0))
		return fail_temporary(error);
	if (!file_collect(file, into, error))
		return false;
	size_t kept = 0;
	for (size_t at = 0; at < into->size; at++)
		if (into->data[at] != '\r' || bytes_u8(buffer_view(into), at + 1) != '\n')
			into->data[kept++] = into->data[at];
	into->size = kept;
	return true;
}

static bool names_output(const char *const arguments[])
{
	while (*arguments && !text_equal(*arguments, TOOL_OUTPUT))
		arguments++;
	return *arguments;
}

static bool run_in(const char *folder, const char *const arguments[], struct buffer *output,
		   struct buffer *errors, int *status, struct error *error)
{
	AUTO_FILE printed = {0};
	AUTO_FILE log = {0};
	AUTO_FREE char *result = path_join(folder, TOOL_OUTPUT);
	PROCESS_INFORMATION process;
	// On Windows, NVIDIA's tools complain on their standard output.
	bool prints_result = !names_output(arguments);
	struct launch launch = {.arguments = arguments,
				.streams = {NULL, prints_result ? &printed : &log, &log},
				.folder = folder};
	if (!result)
		return fail_memory(error);
	if (!temporary_file_open(&printed, error) || !temporary_file_open(&log, error) ||
	    !launch_program(&launch, &process, error))
		return false;
	*status = wait_for(process);
	if (!collect_lines(&log, errors, error))
		return false;
	if (prints_result)
		return collect_lines(&printed, *status ? errors : output, error);
	return !file_exists(result) || file_read_whole(result, output, error);
}

// The tool reads its arguments in a code page that may not hold the user's name. So all its files
// are in its current folder, and it gets only their names there.
bool process_run_tool(struct tool_run run, struct buffer *output, struct buffer *errors,
		      int *status, struct error *error)
{
	AUTO_FREE word_list arguments = {0};
	char *own = NULL;
	const char *const *argument = run.arguments;
	do {
		bool is_inside = *argument && run.folder && text_starts_with(*argument, run.folder);
		if (!vector_add(&arguments, is_inside ? path_base_name(*argument) : *argument))
			return fail_memory(error);
	} while (*argument++);

	bool has_run = unfinished_file_begin(error) && (run.folder || scratch_create(&own, error));
	const char *folder = own ? own : run.folder;
	AUTO_FREE char *path = has_run ? path_join(folder, TOOL_INPUT) : NULL;
	has_run = has_run && (path || fail_memory(error)) &&
		  new_file_write(path, run.input, 0, error) &&
		  run_in(folder, arguments.items, output, errors, status, error);
	scratch_remove(&own);
	unfinished_file_end();
	return has_run;
}
