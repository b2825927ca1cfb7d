// Threads, for loops whose steps are independent.
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

#define MAX_THREADS 256

// The CPUs that this process may use.
unsigned cpu_count(void);
// The N of x86-64-vN, as glibc would choose it; 1 elsewhere.
unsigned cpu_level(void);
// Of the first thread.
size_t stack_limit(void);
// Runs the work on another thread if this one's stack is smaller than theirs.
void with_large_stack(void *(*work)(void *context), void *context);

// Runs step(context, index, worker) for each index below `count`. Indexes are handed out in
// order. `worker` is below `threads`, and no two running steps share one. If threads cannot be
// started, fewer do the work.
void parallel_for(size_t count, unsigned threads,
		  void (*step)(void *context, size_t index, unsigned worker), void *context);

struct lock {
	pthread_mutex_t mutex;
};

#define LOCK_INIT ((struct lock){PTHREAD_MUTEX_INITIALIZER})

void lock_acquire(struct lock *lock);
void lock_release(struct lock *lock);

// Lets the steps of a parallel_for take turns in index order. Every step must take its turn.
struct turns {
	pthread_mutex_t mutex;
	pthread_cond_t changed;
	size_t next;
};

#define TURNS_INIT ((struct turns){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0})

void turns_wait(struct turns *turns, size_t index);
void turns_pass(struct turns *turns);

// Calls tick(context) on a thread of its own, ten times a second, until stopped.
struct ticker {
	pthread_t thread;
	pthread_mutex_t mutex;
	pthread_cond_t stopping;
	bool running;
	void (*tick)(void *context);
	void *context;
};

void ticker_start(struct ticker *ticker, void (*tick)(void *context), void *context);
// Does nothing to a zeroed or stopped ticker.
void ticker_stop(struct ticker *ticker);

// Seconds since some fixed moment.
double clock_seconds(void);
void sleep_seconds(double seconds);
