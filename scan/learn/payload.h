// Reads the payloads of a scanned file again, one entry a thread. Memory is bounded by the number
// of threads times the largest entry.
#pragma once

#include "fatbin/codec.h"
#include "scan/scan.h"

// One thread's way to the payloads.
struct payloads {
	struct host_file *file; // a step may change only what its index stands for
	unsigned worker;	// below the scan's thread count

	struct source store;
	struct rereader rereader; // behind the store, for a member of a zip
	struct decoder decoder;
	const struct entry *blamed; // the last one asked for
	struct turns *turns;
	size_t position;
	bool has_turn;
};

// Returning false makes the error a problem of the file, and marks the entry as broken.
typedef bool payload_step(void *context, struct payloads *payloads, size_t index,
			  struct error *error);

enum payload_order {
	ANY_ORDER,
	TAKING_TURNS, // steps may call payloads_wait_turn()
	ONE_BY_ONE,
};

// Runs the step for each of `indexes`, whose meaning is the caller's. Problems are recorded in
// that order, whatever the number of threads. False if the payloads cannot be reached at all. For a
// command that decodes little, a step may be run twice.
bool payloads_run(struct scan *scan, const struct host_file *file, const index_list *indexes,
		  enum payload_order order, payload_step *step, void *context);

// The result is valid until the next call on this thread.
bool payloads_decode(struct payloads *payloads, const struct entry *entry, struct bytes *decoded,
		     struct error *error);
// At least `wanted` bytes, or the whole entry.
bool payloads_decode_front(struct payloads *payloads, const struct entry *entry, uint64_t wanted,
			   struct bytes *decoded, struct error *error);
// As decoded, less the NULs that pad it: what belongs in a file of its own.
bool payloads_contents(struct payloads *payloads, const struct entry *entry, struct bytes *contents,
		       struct error *error);

// The entry's header with its strings; empty for a bare cubin or PTX.
bool payloads_header(struct payloads *payloads, const struct entry *entry, struct buffer *into,
		     struct error *error);
// The payload as it is stored, not decoded.
bool payloads_stored(struct payloads *payloads, const struct entry *entry, struct buffer *into,
		     struct error *error);
// The container as it is stored. Fails if only a part of it could be read.
bool payloads_container(struct payloads *payloads, const struct container *container,
			struct buffer *into, struct error *error);

// Waits until all earlier steps have ended, so that output comes in order.
void payloads_wait_turn(struct payloads *payloads);
