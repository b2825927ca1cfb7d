// Deflate, through ISA-L, which is about twice as fast as zlib.
#pragma once

#include <isa-l/igzip_lib.h>

#include "base/reader.h"

struct inflater {
	struct reader *input;
	uint64_t given;	    // unpacked bytes, so far
	struct error fault; // comes after the bytes that were given
	struct inflate_state state;
};

// For the caller to free; NULL if memory ran out.
struct inflater *inflater_create(struct reader *input);

// Returns how many bytes it gave, as soon as a piece of input gave any. None, if the data has ended
// or there is a fault.
size_t inflater_run(struct inflater *inflater, void *into, size_t capacity);

// The same, for a reader. Its context is an inflater.
reader_pull inflater_pull;

static inline bool inflater_has_ended(const struct inflater *inflater)
{
	return inflater->state.block_state == ISAL_BLOCK_FINISH;
}

// The offset in the input up to which it has decoded.
uint64_t inflater_position(const struct inflater *inflater);

// Hands the next input to ISA-L for a call of one's own; inflater_settle() follows that call.
void inflater_feed(struct inflater *inflater);
// Takes what ISA-L used off the input, and turns its status into a fault.
void inflater_settle(struct inflater *inflater, int status, bool gave_output);
