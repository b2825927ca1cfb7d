// Lets a long stream be produced on a thread of its own, a little ahead of its reader.
// The reader gets the same bytes, and then the same failure, as without it.
#pragma once

#include <pthread.h>

#include "base/reader.h"

enum { RELAY_SLOTS = 8 };

struct relay {
	// Given. Until the relay is released, nothing else may touch what `pull` does.
	reader_pull *pull;
	void *context;
	bool may_use_thread;

	uint64_t pulled; // before the thread started
	struct memory_watch *watch;
	uint8_t *slots; // not NULL while there is a thread
	size_t sizes[RELAY_SLOTS];
	size_t taken; // of the oldest slot
	struct error failure;

	pthread_t thread;
	pthread_mutex_t mutex; // over what follows
	pthread_cond_t changed;
	uint64_t filled, emptied; // slots, so far
	bool has_ended, must_stop;
};

#define AUTO_RELAY AUTO(relay_release) struct relay

// Its context is a relay.
reader_pull relay_pull;
void relay_release(struct relay *relay);
