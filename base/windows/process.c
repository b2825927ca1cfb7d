#include "base/process.h"

#include <signal.h>

#include "base/new_file.h"
#include "base/temporary.h"
#include "base/windows/win32.h"

static bool start(const struct launch *launch, struct process *process, struct error *error)
{
	PROCESS_INFORMATION started;
	if (!launch_program(launch, &started, error))
		return false;
	CloseHandle(started.hThread);
	process->id = HandleToLong(started.hProcess);
	return true;
}

bool process_start(const char *const arguments[], const struct file *input,
		   const struct file *errors, struct process *process, struct error *error)
{
	HANDLE ends[2];
	if (!CreatePipe(&ends[0], &ends[1], NULL, 64 * KIB))
		return fail_windows(error, "cannot run %s", arguments[0]);
	AUTO_FILE write_end = file_of_handle(ends[1]);
	*process = (struct process){.output = file_of_handle(ends[0])};
	if (start(&(struct launch){.arguments = arguments, .streams = {input, &write_end, errors}},
		  process, error))
		return true;
	file_close(&process->output);
	return false;
}

int process_finish(struct process *process)
{
	DWORD code = 127;
	file_close(&process->output);
	WaitForSingleObject(handle_of(process->id), INFINITE);
	GetExitCodeProcess(handle_of(process->id), &code);
	CloseHandle(handle_of(process->id));
	process->id = 0;
	if (code == STATUS_CONTROL_C_EXIT)
		return KILLED_BY + SIGINT;
	// NVIDIA's tools exit with -1.
	return is_crash_code(code) ? KILLED_BY + SIGSEGV : (int)MIN(code, 255);
}

const char *process_crash_text(int status)
{
	return status == KILLED_BY + SIGINT ? "it was interrupted" : "it crashed";
}

void process_release(struct process *process)
{
	if (!process->id)
		return;
	TerminateProcess(handle_of(process->id), 1);
	process_finish(process);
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
	struct process process = {0};
	// On Windows, NVIDIA's tools complain on their standard output.
	bool prints_result = !names_output(arguments);
	struct launch launch = {.arguments = arguments,
				.streams = {NULL, prints_result ? &printed : &log, &log},
				.folder = folder};
	if (!result)
		return fail_memory(error);
	if (!temporary_file_open(&printed, error) || !temporary_file_open(&log, error) ||
	    !start(&launch, &process, error))
		return false;
	*status = process_finish(&process);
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
