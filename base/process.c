#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/reader.h"
#include "base/spool.h"

bool program_is_executable(const char *path)
{
	struct stat info;
	return stat(path, &info) == 0 && S_ISREG(info.st_mode) && access(path, X_OK) == 0;
}

char *program_on_path(const char *name)
{
	const char *path = getenv("PATH");
	for (struct bytes rest = bytes_of(path ? path : ""); rest.size;) {
		struct bytes directory = bytes_split(&rest, ':');
		// An empty element means the current folder, which may be the one under inspection.
		if (!directory.size)
			continue;
		char *candidate =
			string_printf("%.*s/%s", (int)directory.size, directory.data, name);
		if (candidate && program_is_executable(candidate))
			return candidate;
		free(candidate);
	}
	return NULL;
}

static bool collect(struct file *file, struct buffer *into, struct error *error)
{
	AUTO_READER reader = reader_of_stream(file_pull, file);
	if (!reader_collect(&reader, UINT64_MAX, into))
		return fail_memory(error);
	if (reader_failed(&reader))
		*error = reader.error;
	return !reader_failed(&reader);
}

static int connect_stream(posix_spawn_file_actions_t *actions, const struct file *file, int stream)
{
	return file ? posix_spawn_file_actions_adddup2(actions, file->descriptor, stream)
		    : posix_spawn_file_actions_addopen(actions, stream, "/dev/null", O_RDWR, 0);
}

// `streams` become its standard input, output and error. `attributes` may be NULL.
static bool spawn(const char *path, const char *const arguments[],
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

bool process_start(const char *const arguments[], const struct file *input,
		   const struct file *errors, struct process *process, struct error *error)
{
	int ends[2];
	int id = 0;
	if (pipe2(ends, O_CLOEXEC) != 0)
		return fail_system(error, NO_OFFSET, "cannot run %s", arguments[0]);
	AUTO_FILE write_end = {.is_open = true, .descriptor = ends[1]};
	*process = (struct process){.output = {.is_open = true, .descriptor = ends[0]}};
	if (!spawn(arguments[0], arguments, (const struct file *[]){input, &write_end, errors},
		   NULL, &id, error)) {
		file_close(&process->output);
		return false;
	}
	process->id = id;
	return true;
}

// /proc's link holds even if the program's file has been replaced since it started.
static const char *own_executable(void)
{
	static const char link[] = "/proc/self/exe";
	// NOLINTNEXTLINE(performance-no-int-to-ptr): getauxval gives the address as a number
	const char *started_as = (const char *)getauxval(AT_EXECFN);
	return access(link, X_OK) == 0 || !started_as ? link : started_as;
}

// After "ld.so --library-path DIR fatscope", the executable is the loader, and needs those again.
static bool add_own_name(struct buffer *command_line, word_list *words, struct error *error)
{
	bool is_run_by_loader = !getauxval(AT_BASE);
	if (!is_run_by_loader)
		return vector_add(words, program_invocation_name) || fail_memory(error);
	AUTO_FILE file = {0};
	if (!file_open("/proc/self/cmdline", &file, error) || !collect(&file, command_line, error))
		return false;
	for (struct bytes rest = buffer_view(command_line); rest.size;) {
		struct bytes word = bytes_split(&rest, '\0');
		if (!vector_add(words, (const char *)word.data))
			return fail_memory(error);
		if (bytes_equal(word, bytes_of(program_invocation_name)))
			return true;
	}
	return fail(error, ERROR_IO, NO_OFFSET, "cannot tell how this program was started");
}

// If we were started with a standard stream closed, one of our files may have taken its number.
static bool copy_above_streams(const struct file *file, struct file *copy)
{
	copy->descriptor = fcntl(file->descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	copy->is_open = copy->descriptor >= 0;
	return copy->is_open;
}

bool process_start_self(const char *const arguments[], const struct file *input,
			const struct file *errors, int *id, struct error *error)
{
	AUTO_BUFFER command_line = {0};
	AUTO_FREE word_list words = {0};
	if (!add_own_name(&command_line, &words, error))
		return false;
	do
		if (!vector_add(&words, *arguments))
			return fail_memory(error);
	while (*arguments++);

	AUTO_FILE its_input = {0};
	AUTO_FILE its_errors = {0};
	posix_spawnattr_t attributes;
	if (!copy_above_streams(input, &its_input) ||
	    (errors && !copy_above_streams(errors, &its_errors)) ||
	    posix_spawnattr_init(&attributes) != 0)
		return fail_system(error, NO_OFFSET, "cannot start a process");
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
	const struct file *streams[] = {&its_input, NULL, errors ? &its_errors : NULL};
	bool has_started = spawn(own_executable(), words.items, streams, &attributes, id, error);
	posix_spawnattr_destroy(&attributes);
	return has_started;
}

int process_finish(struct process *process)
{
	int status = 0;
	pid_t ended;
	file_close(&process->output);
	do
		ended = waitpid(process->id, &status, 0);
	while (ended < 0 && errno == EINTR);
	process->id = 0;
	if (ended < 0)
		return 127;
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void process_release(struct process *process)
{
	if (!process->id)
		return;
	kill(process->id, SIGKILL);
	process_finish(process);
}

bool process_run(const char *const arguments[], const struct file *input, struct buffer *output,
		 struct buffer *errors, int *status, struct error *error)
{
	AUTO_FILE log = {0};
	AUTO(process_release) struct process process = {0};
	if ((errors && !temporary_file_open(&log, error)) ||
	    !process_start(arguments, input, errors ? &log : NULL, &process, error) ||
	    !collect(&process.output, output, error))
		return false;
	*status = process_finish(&process);
	if (!errors)
		return true;
	lseek(log.descriptor, 0, SEEK_SET);
	return collect(&log, errors, error);
}
