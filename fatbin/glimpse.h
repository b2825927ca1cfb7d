// Of a stream that is slow to read again, copies what a question is most likely to decode: small
// containers whole, and of each other one the front of its cheapest entry. It never changes an
// answer.
#pragma once

#include "base/reader.h"
#include "fatbin/codec.h"

struct glimpse {
	bool is_choosing;
	struct entry cheapest; // so far
	struct buffer front;   // of that entry, with its header
	// Where a miss is costly.
	uint32_t smallest[CUBIN_CLASSES]; // the decoded bytes of the last one that was copied
	bool has_kernel, is_cheapest_copied;
	struct decoder decoder;
};

// The input stands at the first entry of a container that claims to end at `end`.
void glimpse_begin(struct glimpse *glimpse, struct reader *input, uint64_t end);
// The input stands at the entry's header, and stays there.
void glimpse_entry(struct glimpse *glimpse, struct reader *input, const struct entry *entry);
void glimpse_end(struct glimpse *glimpse, struct reader *input);
void glimpse_release(struct glimpse *glimpse);
