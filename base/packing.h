// Where in a compressed input each part of a stream came from, noted while it is unpacked.
#pragma once

#include <stdint.h>

#include "base/memory.h"

struct packing_mark {
	uint64_t unpacked, packed; // offsets that were reached together
};

typedef VECTOR(struct packing_mark) packing_marks;

// Neither offset may go back. The first mark says where the stream starts.
void packing_note(packing_marks *marks, uint64_t unpacked, uint64_t packed);
// The compressed bytes that a range came from. Between two marks they are spread evenly.
uint64_t packing_cost(const packing_marks *marks, uint64_t offset, uint64_t size);
