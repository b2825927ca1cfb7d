#include "base/relay.h"

#define WORTHWHILE_BYTES (2 * MIB)
#define SLOT_BYTES READER_CHUNK

static uint8_t *slot(const struct relay *relay, uint64_t number)
{
	return relay->slots + number % RELAY_SLOTS * SLOT_BYTES;
}

// False if the stream ended.
static bool fill_slot(struct relay *relay, uint64_t number)
{
	size_t *size = &relay->sizes[number % RELAY_SLOTS];
	size_t got = 0;
	for (*size = 0; *size < SLOT_BYTES; *size += got)
		if (!relay->pull(relay->context, slot(relay, number) + *size, SLOT_BYTES - *size,
				 &got, &relay->failure) ||
		    !got)
			return false;
	return true;
}

// Each side wakes the other only at half full, so that neither is woken for every slot.
static void signal_at_half(struct relay *relay)
{
	if (relay->filled - relay->emptied == RELAY_SLOTS / 2 || relay->has_ended)
		pthread_cond_signal(&relay->changed);
}

static void *produce(void *context)
{
	struct relay *relay = context;
	memory_watch_use(relay->watch);
	for (bool goes_on = true; goes_on;) {
		bool has_more = fill_slot(relay, relay->filled);
		pthread_mutex_lock(&relay->mutex);
		relay->filled += relay->sizes[relay->filled % RELAY_SLOTS] > 0;
		relay->has_ended = !has_more;
		signal_at_half(relay);
		while (has_more && !relay->must_stop &&
		       relay->filled - relay->emptied == RELAY_SLOTS)
			pthread_cond_wait(&relay->changed, &relay->mutex);
		goes_on = has_more && !relay->must_stop;
		pthread_mutex_unlock(&relay->mutex);
	}
	return NULL;
}

static void start_thread(struct relay *relay)
{
	relay->may_use_thread = false;
	relay->watch = memory_watch_current();
	relay->mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	relay->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
	relay->slots = memory_array(RELAY_SLOTS, SLOT_BYTES);
	if (relay->slots && pthread_create(&relay->thread, NULL, produce, relay) != 0) {
		free(relay->slots);
		relay->slots = NULL;
	}
}

// False at the end.
static bool wait_for_slot(struct relay *relay)
{
	pthread_mutex_lock(&relay->mutex);
	while (relay->filled == relay->emptied && !relay->has_ended)
		pthread_cond_wait(&relay->changed, &relay->mutex);
	bool is_there = relay->filled > relay->emptied;
	pthread_mutex_unlock(&relay->mutex);
	return is_there;
}

static void hand_slot_back(struct relay *relay)
{
	relay->taken = 0;
	pthread_mutex_lock(&relay->mutex);
	relay->emptied++;
	signal_at_half(relay);
	pthread_mutex_unlock(&relay->mutex);
}

bool relay_pull(void *context, void *into, size_t capacity, size_t *got, struct error *error)
{
	struct relay *relay = context;
	*got = 0;
	if (relay->may_use_thread && relay->pulled >= WORTHWHILE_BYTES)
		start_thread(relay);
	if (!relay->slots) {
		bool pulled = relay->pull(relay->context, into, capacity, got, error);
		relay->pulled += *got;
		return pulled;
	}
	if (!wait_for_slot(relay)) {
		*error = relay->failure;
		return !error->kind;
	}
	size_t size = relay->sizes[relay->emptied % RELAY_SLOTS];
	*got = MIN(capacity, size - relay->taken);
	memcpy(into, slot(relay, relay->emptied) + relay->taken, *got);
	relay->taken += *got;
	if (relay->taken == size)
		hand_slot_back(relay);
	return true;
}

void relay_release(struct relay *relay)
{
	if (!relay->slots)
		return;
	pthread_mutex_lock(&relay->mutex);
	relay->must_stop = true;
	pthread_cond_signal(&relay->changed);
	pthread_mutex_unlock(&relay->mutex);
	pthread_join(relay->thread, NULL);
	pthread_cond_destroy(&relay->changed);
	pthread_mutex_destroy(&relay->mutex);
	free(relay->slots);
	relay->slots = NULL;
}
