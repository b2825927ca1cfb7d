#include "jit/worker/pool.h"

#include "base/parallel.h"
#include "base/temporary.h"

#define TICK_MILLISECONDS 100
#define SECONDS_TO_CLOSE 2

enum slot_state { EMPTY, STARTING, IDLE, BUSY };

struct slot {
	struct worker worker;
	enum slot_state state;
	bool is_extra; // started while others were running
	double since, seconds_allowed;
	size_t ticket;
	char *scratch; // ours to remove, since the worker may be killed
};

static bool notice_interruption(struct pool *pool)
{
	if (pool->options->is_interrupted && *pool->options->is_interrupted)
		pool->stop = POOL_INTERRUPTED;
	return pool->stop == POOL_INTERRUPTED;
}

static struct slot *find_slot(const struct pool *pool, enum slot_state state)
{
	for (unsigned i = 0; i < pool->options->workers; i++)
		if (pool->slots[i].state == state)
			return &pool->slots[i];
	return NULL;
}

static unsigned count_workers(const struct pool *pool)
{
	unsigned count = 0;
	for (unsigned i = 0; i < pool->options->workers; i++)
		count += pool->slots[i].state != EMPTY;
	return count;
}

static void retire(struct slot *slot, double patience, struct reply *epitaph)
{
	worker_stop(&slot->worker, patience, epitaph);
	scratch_remove(&slot->scratch);
	slot->state = EMPTY;
}

static void break_down(struct pool *pool, const char *prefix, const char *sentence)
{
	if (pool->stop)
		return;
	pool->stop = POOL_BROKEN;
	error_set(&pool->trouble, ERROR_IO, NO_OFFSET, "%s%s", prefix, sentence);
}

// A GPU may have memory for few contexts, or admit only one. We go on with those we have.
static void give_up_slot(struct pool *pool, struct slot *slot, const char *prefix,
			 const char *sentence)
{
	retire(slot, 0, NULL);
	if (slot->is_extra)
		pool->limit = MAX(count_workers(pool), 1);
	else
		break_down(pool, prefix, sentence);
}

static void start_worker(struct pool *pool)
{
	struct slot *slot = find_slot(pool, EMPTY);
	struct error error;
	if (!slot)
		return;
	*slot = (struct slot){.state = STARTING,
			      .is_extra = count_workers(pool) > 0,
			      .since = clock_seconds(),
			      .seconds_allowed = (double)pool->options->timeout};
	if (!worker_start(&slot->worker, &pool->options->setup, &error))
		give_up_slot(pool, slot, "", error.message);
}

static void take_greeting(struct pool *pool, struct slot *slot, const struct reply *reply)
{
	const char *failure = jit_is_offline(pool->options) ? "ptxas did not start: "
							    : "the driver did not start: ";
	if (reply->cause) {
		const char *last_line = strrchr(reply->log, '\n');
		give_up_slot(pool, slot, reply->cause == CAUSE_MACHINE ? "" : failure,
			     last_line ? last_line + 1 : reply->log);
		if (reply->is_misuse)
			pool->trouble.kind = ERROR_USAGE;
		return;
	}
	slot->state = IDLE;
	pool->tester = reply->tester;
	pool->has_tester = true;
}

static void take_reply(struct pool *pool, struct slot *slot, const struct reply *reply)
{
	slot->state = IDLE;
	scratch_remove(&slot->scratch);
	if (reply->needs_new_worker)
		retire(slot, 0, NULL);
	if (reply->cause == CAUSE_MACHINE)
		break_down(pool, "", reply->log);
	else
		pool->listener.replied(pool->listener.context, slot->ticket, reply);
}

// Acts on a worker that has replied, died or run out of time.
static void attend(struct pool *pool, struct slot *slot, bool has_spoken)
{
	enum slot_state state = slot->state;
	struct reply reply = {0};
	double seconds = clock_seconds() - slot->since;
	if (!has_spoken && (state == IDLE || seconds < slot->seconds_allowed))
		return;
	if (!has_spoken || state == IDLE || !worker_receive(&slot->worker, &reply)) {
		retire(slot, 0, has_spoken ? &reply : NULL);
		if (!has_spoken)
			reply_fail(&reply, CAUSE_TIMEOUT, "no answer within %.0f s",
				   slot->seconds_allowed);
		reply.seconds = seconds;
		reply.needs_new_worker = true;
	}
	if (state == STARTING)
		take_greeting(pool, slot, &reply);
	else if (state == BUSY)
		take_reply(pool, slot, &reply);
}

static void wait_a_little(struct pool *pool)
{
	const struct child *children[MAX_THREADS];
	bool has_spoken[MAX_THREADS];
	unsigned count = pool->options->workers;
	for (unsigned i = 0; i < count; i++)
		children[i] = pool->slots[i].state ? &pool->slots[i].worker.child : NULL;
	// After Ctrl-Z, replies that came in the meantime are seen before any deadline is.
	bool has_news = children_wait(children, count, TICK_MILLISECONDS, has_spoken);
	for (unsigned i = 0; has_news && !notice_interruption(pool) && i < count; i++)
		if (pool->slots[i].state)
			attend(pool, &pool->slots[i], has_spoken[i]);
	notice_interruption(pool);
	if (pool->listener.waiting)
		pool->listener.waiting(pool->listener.context);
}

// NULL once the pool has stopped.
static struct slot *wait_for_idle(struct pool *pool)
{
	while (!pool->stop && !find_slot(pool, IDLE)) {
		if (!find_slot(pool, STARTING) && count_workers(pool) < pool->limit)
			start_worker(pool);
		if (!pool->stop)
			wait_a_little(pool);
	}
	return pool->stop ? NULL : find_slot(pool, IDLE);
}

bool pool_open(struct pool *pool, const struct jit_options *options)
{
	*pool = (struct pool){.options = options,
			      .slots = memory_array(options->workers, sizeof(struct slot)),
			      .limit = options->workers};
	if (!pool->slots) {
		break_down(pool, "", "out of memory");
		return false;
	}
	return wait_for_idle(pool);
}

void pool_submit(struct pool *pool, const struct task *task, size_t ticket)
{
	struct slot *slot = wait_for_idle(pool);
	struct task placed = *task;
	struct error error;
	if (!slot)
		return;
	if (task->input_count && jit_is_offline(pool->options)) {
		if (!scratch_create(&slot->scratch, &error)) {
			break_down(pool, "", error.message);
			return;
		}
		placed.folder = bytes_of(slot->scratch);
	}
	slot->state = BUSY;
	slot->ticket = ticket;
	slot->since = clock_seconds();
	slot->seconds_allowed = (double)pool->options->timeout * MAX(task->input_count, 1);
	if (!worker_send(&slot->worker, &placed))
		attend(pool, slot, true);
}

void pool_drain(struct pool *pool)
{
	while (!pool->stop && find_slot(pool, BUSY))
		wait_a_little(pool);
}

void pool_close(struct pool *pool)
{
	if (!pool->slots)
		return;
	struct slot *end = pool->slots + pool->options->workers;
	for (struct slot *slot = pool->slots; slot < end; slot++)
		if (slot->state == IDLE)
			child_dismiss(&slot->worker.child);
		else
			retire(slot, 0, NULL);
	for (struct slot *slot = pool->slots; slot < end; slot++)
		retire(slot, SECONDS_TO_CLOSE, NULL);
	free(pool->slots);
	pool->slots = NULL;
	notice_interruption(pool);
}
