#include "jit/worker/worker.h"

#include "base/temporary.h"
#include "jit/worker/channel.h"

#define LAST_WORDS_BYTES 1024

bool worker_start(struct worker *worker, const struct worker_setup *setup, struct error *error)
{
	*worker = (struct worker){0};
	// Listing the GPUs must not depend on a temporary folder.
	if (setup->backend != BACKEND_DEVICE_LIST && !temporary_file_open(&worker->errors, error))
		return false;
	if (!child_start(WORKER_ROLE, worker->errors.is_open ? &worker->errors : NULL,
			 &worker->child, error)) {
		file_close(&worker->errors);
		return false;
	}
	// If it has died already, its first reply will be missed.
	channel_send_setup(worker->child.channel.descriptor, setup);
	return true;
}

bool worker_send(struct worker *worker, const struct task *task)
{
	return channel_send_task(worker->child.channel.descriptor, task);
}

bool worker_receive(struct worker *worker, struct reply *reply)
{
	return channel_receive_reply(worker->child.channel.descriptor, reply);
}

static void read_last_words(struct file *errors, struct reply *reply)
{
	struct error ignored;
	if (!errors->is_open || !file_examine(errors, &errors->status, &ignored))
		return;
	struct source all = file_source(errors);
	size_t size = (size_t)MIN(all.size, LAST_WORDS_BYTES);
	if (!source_read(&all, all.size - size, reply->log, size, &ignored))
		reply->log[0] = '\0';
}

void worker_stop(struct worker *worker, double patience, struct reply *epitaph)
{
	if (!worker->child.id)
		return;
	struct child_end end = child_stop(&worker->child, patience);
	if (epitaph) {
		*epitaph = (struct reply){0};
		read_last_words(&worker->errors, epitaph);
		reply_fail(epitaph, CAUSE_CRASH, "the worker %s", end.text);
	}
	file_close(&worker->errors);
}
