#include "jit/worker.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/parallel.h"
#include "base/process.h"
#include "base/spool.h"
#include "jit/channel.h"

// A process that is stuck inside the kernel module outlasts even SIGKILL.
#define SECONDS_TO_DIE 5
// For a transfer that has begun; the other end is doing nothing else.
#define SECONDS_TO_TRANSFER 30
#define LAST_WORDS_BYTES 1024

static bool connect_and_start(struct worker *worker, struct error *error)
{
	static const struct timeval limit = {.tv_sec = SECONDS_TO_TRANSFER};
	char parent[24];
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
		return fail_system(error, NO_OFFSET, "cannot start a worker process");
	AUTO_FILE far_end = {.is_open = true, .descriptor = ends[1]};
	worker->channel = (struct file){.is_open = true, .descriptor = ends[0]};
	setsockopt(ends[0], SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof(limit));
	setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit));
	snprintf(parent, sizeof(parent), "%d", getpid());
	return process_start_self((const char *const[]){WORKER_ARGUMENT, parent, NULL}, &far_end,
				  worker->errors.is_open ? &worker->errors : NULL, &worker->id,
				  error);
}

bool worker_start(struct worker *worker, const struct worker_setup *setup, struct error *error)
{
	*worker = (struct worker){0};
	// Listing the GPUs must not depend on a temporary folder.
	if (setup->backend != BACKEND_DEVICE_LIST && !temporary_file_open(&worker->errors, error))
		return false;
	if (!connect_and_start(worker, error)) {
		file_close(&worker->channel);
		file_close(&worker->errors);
		return false;
	}
	// If it has died already, its first reply will be missed.
	channel_send_setup(worker->channel.descriptor, setup);
	return true;
}

bool worker_send(struct worker *worker, const struct task *task)
{
	return channel_send_task(worker->channel.descriptor, task);
}

bool worker_receive(struct worker *worker, struct reply *reply)
{
	return channel_receive_reply(worker->channel.descriptor, reply);
}

void worker_dismiss(struct worker *worker)
{
	shutdown(worker->channel.descriptor, SHUT_WR);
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

static void write_epitaph(const struct worker *worker, const siginfo_t *end, struct reply *reply)
{
	off_t size = worker->errors.is_open ? lseek(worker->errors.descriptor, 0, SEEK_END) : 0;
	*reply = (struct reply){0};
	if (size > 0 && pread(worker->errors.descriptor, reply->log, LAST_WORDS_BYTES,
			      MAX(size - LAST_WORDS_BYTES, 0)) < 0)
		reply->log[0] = '\0';
	if (!end->si_pid)
		reply_fail(reply, CAUSE_CRASH, "the worker ended");
	else if (end->si_code == CLD_EXITED)
		reply_fail(reply, CAUSE_CRASH, "the worker exited with %d", end->si_status);
	else
		reply_fail(reply, CAUSE_CRASH, "the worker ended: %s", strsignal(end->si_status));
}

void worker_stop(struct worker *worker, double patience, struct reply *epitaph)
{
	siginfo_t end = {0};
	if (!worker->id)
		return;
	wait_for_end(worker->id, patience, &end);
	// Before glibc 2.24, posix_spawn may return before the group exists.
	kill(worker->id, SIGKILL);
	kill(-worker->id, SIGKILL);
	if (wait_for_end(worker->id, SECONDS_TO_DIE, &end))
		waitpid(worker->id, NULL, 0);
	if (epitaph)
		write_epitaph(worker, &end, epitaph);
	file_close(&worker->channel);
	file_close(&worker->errors);
	worker->id = 0;
}
