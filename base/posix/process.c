#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/posix/spawn.h"
#include "base/temporary.h"

bool program_is_executable(const char *path)
{
	struct stat info;
	return stat(path, &info) == 0 && S_ISREG(info.st_mode) && access(path, X_OK) == 0;
}

static int connect_stream(posix_spawn_file_actions_t *actions, const struct file *file, int stream)
{
	return file ? posix_spawn_file_actions_adddup2(actions, file->descriptor, stream)
		    : posix_spawn_file_actions_addopen(actions, stream, "/dev/null", O_RDWR, 0);
}

bool spawn_program(const char *path, const char *const arguments[],
		   const struct file *const streams[static 3], const posix_spawnattr_t *attributes,
		   int *id, struct error *error)
{
	// posix_spawn does not change the arguments, whatever its type says.
	union {
		const char *const *given;
		char *const *taken;
	} vector = {arguments};
	posix_spawn_file_actions_t actions;
	// Before glibc 2.24, posix_spawn does not report a program that cannot be started.
	int code = access(path, X_OK) != 0 ? errno : posix_spawn_file_actions_init(&actions);
	if (!code) {
		for (int stream = STDIN_FILENO; !code && stream <= STDERR_FILENO; stream++)
			code = connect_stream(&actions, streams[stream], stream);
		if (!code)
			code = posix_spawn(id, path, &actions, attributes, vector.taken, environ);
		posix_spawn_file_actions_destroy(&actions);
	}
	errno = code;
	return !code || fail_system(error, NO_OFFSET, "cannot run %s", path);
}

bool process_collect(const char *const arguments[], const struct file *input,
		     const struct file *errors, struct buffer *output, int *status,
		     struct error *error)
{
	int ends[2];
	int id = 0;
	if (pipe2(ends, O_CLOEXEC) != 0)
		return fail_system(error, NO_OFFSET, "cannot run %s", arguments[0]);
	AUTO_FILE read_end = {.is_open = true, .descriptor = ends[0]};
	AUTO_FILE write_end = {.is_open = true, .descriptor = ends[1]};
	if (!spawn_program(arguments[0], arguments,
			   (const struct file *[]){input, &write_end, errors}, NULL, &id, error))
		return false;
	file_close(&write_end);
	bool has_all = file_collect(&read_end, output, error);
	if (!has_all)
		kill(id, SIGKILL);
	int end = W_EXITCODE(127, 0);
	TEMP_FAILURE_RETRY(waitpid(id, &end, 0));
	*status = WIFEXITED(end) ? WEXITSTATUS(end) : KILLED_BY + WTERMSIG(end);
	return has_all;
}

const char *process_crash_text(int status)
{
	return strsignal(status - KILLED_BY);
}

// NVIDIA's tools seek in their input, so a pipe will not do.
bool process_run_tool(struct tool_run run, struct buffer *output, struct buffer *errors,
		      int *status, struct error *error)
{
	AUTO_FILE file = {0};
	if (!temporary_file_open(&file, error))
		return false;
	if (!descriptor_write(file.descriptor, run.input) || !file_seek(&file, 0))
		return fail_temporary(error);
	return process_run(run.arguments, &file, output, errors, status, error);
}
