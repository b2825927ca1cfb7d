#include "base/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/parallel.h"
#include "base/posix/spawn.h"
#include "base/process.h"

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
	if (!file_open("/proc/self/cmdline", &file, error) ||
	    !file_collect(&file, command_line, error))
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

static bool start_self(const char *const arguments[], const struct file *input,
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
	bool has_started =
		spawn_program(own_executable(), words.items, streams, &attributes, id, error);
	posix_spawnattr_destroy(&attributes);
	return has_started;
}

// Its arguments are the role and our number. Its channel is its standard input.
bool child_start(const char *role, const struct file *errors, struct child *child,
		 struct error *error)
{
	static const struct timeval limit = {.tv_sec = SECONDS_TO_TRANSFER};
	char parent[24];
	int ends[2];
	int id = 0;
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
		return fail_system(error, NO_OFFSET, "cannot start a worker process");
	AUTO_FILE far_end = {.is_open = true, .descriptor = ends[1]};
	setsockopt(ends[0], SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof(limit));
	setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit));
	snprintf(parent, sizeof(parent), "%d", getpid());
	if (!start_self((const char *const[]){role, parent, NULL}, &far_end, errors, &id, error)) {
		close(ends[0]);
		return false;
	}
	*child = (struct child){id, id, {.is_open = true, .descriptor = ends[0]}, NULL};
	return true;
}

static void kill_own_group(int signal_number UNUSED)
{
	kill(0, SIGKILL);
}

// However the parent ends, the group goes with it.
static bool follow_parent(const char *number)
{
	sigset_t none;
	sigemptyset(&none);
	signal(SIGTERM, kill_own_group);
	signal(SIGINT, SIG_DFL);
	signal(SIGHUP, SIG_DFL);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_SETMASK, &none, NULL);
	return prctl(PR_SET_PDEATHSIG, SIGTERM) == 0 && getppid() == strtol(number, NULL, 10);
}

// Nothing that the driver starts or reads may get at the channel.
static int take_channel(void)
{
	int channel = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
	return nothing >= 0 && dup2(nothing, STDIN_FILENO) >= 0 ? channel : -1;
}

void child_serve_if_asked(const char *role, const char *const arguments[], size_t count,
			  void (*serve)(int channel))
{
	if (count != 3 || !text_equal(arguments[1], role) || getpgrp() != getpid())
		return;
	prctl(PR_SET_NAME, "fatscope"); // or ps would call it "exe"
	setrlimit(RLIMIT_CORE, &(struct rlimit){0});
	int channel = take_channel();
	if (channel < 0 || !follow_parent(arguments[2]))
		_exit(2);
	serve(channel);
	// The driver's exit handlers could hang, and have nothing to save.
	_exit(0);
}

bool child_send(int channel, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t sent = send(channel, (const char *)data + done, size - done, MSG_NOSIGNAL);
		if (sent < 0 && errno != EINTR)
			return false;
		done += (size_t)MAX(sent, 0);
	}
	return true;
}

bool child_receive(int channel, void *into, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t got = recv(channel, (char *)into + done, size - done, 0);
		if (!got || (got < 0 && errno != EINTR))
			return false;
		done += (size_t)MAX(got, 0);
	}
	return true;
}

bool children_wait(const struct child *const children[], size_t count, unsigned milliseconds,
		   bool has_spoken[])
{
	struct pollfd channels[MAX_THREADS];
	for (size_t i = 0; i < count; i++)
		channels[i] = (struct pollfd){
			.fd = children[i] ? children[i]->channel.descriptor : -1, .events = POLLIN};
	bool has_news = poll(channels, count, (int)milliseconds) >= 0;
	for (size_t i = 0; i < count; i++)
		has_spoken[i] = has_news && channels[i].revents;
	return has_news;
}

void child_dismiss(struct child *child)
{
	shutdown(child->channel.descriptor, SHUT_WR);
}

// Leaves it unreaped, so that its number cannot pass to another process.
static bool wait_for_end(pid_t id, double seconds, siginfo_t *end)
{
	for (double deadline = clock_seconds() + seconds;; poll(NULL, 0, 1)) {
		end->si_pid = 0;
		if (waitid(P_PID, (id_t)id, end, WEXITED | WNOHANG | WNOWAIT) != 0)
			return false;
		if (end->si_pid || clock_seconds() >= deadline)
			return end->si_pid;
	}
}

struct child_end child_stop(struct child *child, double patience)
{
	struct child_end end = {"ended"};
	siginfo_t how = {0};
	wait_for_end(child->id, patience, &how);
	// Before glibc 2.24, posix_spawn may return before the group exists.
	kill(child->id, SIGKILL);
	kill(-child->group, SIGKILL);
	if (wait_for_end(child->id, SECONDS_TO_DIE, &how))
		waitpid(child->id, NULL, 0);
	if (how.si_pid && how.si_code == CLD_EXITED)
		snprintf(end.text, sizeof(end.text), "exited with %d", how.si_status);
	else if (how.si_pid)
		snprintf(end.text, sizeof(end.text), "ended: %s", strsignal(how.si_status));
	file_close(&child->channel);
	child->id = 0;
	return end;
}
