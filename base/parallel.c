#include "base/parallel.h"

#include <stdatomic.h>
#include <time.h>

#include "base/memory.h"

// The demangler recurses once for each level of a name.
#define STACK_BYTES (8 * MIB)

struct loop {
	atomic_size_t next;
	atomic_uint workers;
	size_t count;
	void (*step)(void *context, size_t index, unsigned worker);
	void *context;
	struct memory_watch *watch;
};

static void *run_steps(void *argument)
{
	struct loop *loop = argument;
	unsigned worker = loop->workers++;
	memory_watch_use(loop->watch);
	for (size_t index; (index = loop->next++) < loop->count;)
		loop->step(loop->context, index, worker);
	return NULL;
}

void parallel_for(size_t count, unsigned threads,
		  void (*step)(void *context, size_t index, unsigned worker), void *context)
{
	struct loop loop = {
		.count = count, .step = step, .context = context, .watch = memory_watch_current()};
	pthread_t helpers[MAX_THREADS];
	size_t wanted = MIN(MIN(count, threads), MAX_THREADS);
	size_t started = 0;
	pthread_attr_t attributes;

	if (wanted > 1 && pthread_attr_init(&attributes) == 0) {
		pthread_attr_setstacksize(&attributes, STACK_BYTES);
		while (started + 1 < wanted &&
		       pthread_create(&helpers[started], &attributes, run_steps, &loop) == 0)
			started++;
		pthread_attr_destroy(&attributes);
	}
	run_steps(&loop);
	while (started)
		pthread_join(helpers[--started], NULL);
}

void with_large_stack(void *(*work)(void *context), void *context)
{
	pthread_attr_t attributes;
	pthread_t thread;
	bool has_started = false;
	if (stack_limit() < STACK_BYTES && pthread_attr_init(&attributes) == 0) {
		pthread_attr_setstacksize(&attributes, STACK_BYTES);
		has_started = pthread_create(&thread, &attributes, work, context) == 0;
		pthread_attr_destroy(&attributes);
	}
	if (has_started)
		pthread_join(thread, NULL);
	else
		work(context);
}

void lock_acquire(struct lock *lock)
{
	pthread_mutex_lock(&lock->mutex);
}

void lock_release(struct lock *lock)
{
	pthread_mutex_unlock(&lock->mutex);
}

void turns_wait(struct turns *turns, size_t index)
{
	pthread_mutex_lock(&turns->mutex);
	while (turns->next != index)
		pthread_cond_wait(&turns->changed, &turns->mutex);
	pthread_mutex_unlock(&turns->mutex);
}

void turns_pass(struct turns *turns)
{
	pthread_mutex_lock(&turns->mutex);
	turns->next++;
	pthread_cond_broadcast(&turns->changed);
	pthread_mutex_unlock(&turns->mutex);
}

static void *run_ticks(void *argument)
{
	struct ticker *ticker = argument;
	pthread_mutex_lock(&ticker->mutex);
	while (ticker->running) {
		struct timespec due;
		clock_gettime(CLOCK_REALTIME, &due);
		due.tv_nsec += 100000000;
		due.tv_sec += due.tv_nsec / 1000000000;
		due.tv_nsec %= 1000000000;
		if (pthread_cond_timedwait(&ticker->stopping, &ticker->mutex, &due) != 0)
			ticker->tick(ticker->context);
	}
	pthread_mutex_unlock(&ticker->mutex);
	return NULL;
}

void ticker_start(struct ticker *ticker, void (*tick)(void *context), void *context)
{
	*ticker = (struct ticker){.mutex = PTHREAD_MUTEX_INITIALIZER,
				  .stopping = PTHREAD_COND_INITIALIZER,
				  .running = true,
				  .tick = tick,
				  .context = context};
	if (pthread_create(&ticker->thread, NULL, run_ticks, ticker) != 0)
		ticker->running = false;
}

void ticker_stop(struct ticker *ticker)
{
	if (!ticker->running)
		return;
	pthread_mutex_lock(&ticker->mutex);
	ticker->running = false;
	pthread_cond_signal(&ticker->stopping);
	pthread_mutex_unlock(&ticker->mutex);
	pthread_join(ticker->thread, NULL);
}

double clock_seconds(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void sleep_seconds(double seconds)
{
	long nanoseconds = (long)((seconds - (double)(time_t)seconds) * 1e9);
	nanosleep(&(struct timespec){(time_t)seconds, nanoseconds}, NULL);
}
