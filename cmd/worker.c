#include "cmd/worker.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "jit/worker.h"

// In a group of its own, the worker is spared the terminal's Ctrl-C, which would look like a crash.
static bool is_started_as_worker(const char *const arguments[], size_t count)
{
	return count == 3 && text_equal(arguments[1], WORKER_ARGUMENT) && getpgrp() == getpid();
}

static void kill_own_group(int signal_number)
{
	(void)signal_number;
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

void become_worker_if_asked(const char *const arguments[], size_t count)
{
	if (!is_started_as_worker(arguments, count))
		return;
	prctl(PR_SET_NAME, "fatscope"); // or ps would call it "exe"
	setrlimit(RLIMIT_CORE, &(struct rlimit){0});
	int channel = take_channel();
	if (channel < 0 || !follow_parent(arguments[2]))
		_exit(2);
	worker_serve(channel);
	// The driver's exit handlers could hang, and have nothing to save.
	_exit(0);
}
