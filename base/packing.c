#include "base/packing.h"

#include "base/bytes.h"

void packing_note(packing_marks *marks, uint64_t unpacked, uint64_t packed)
{
	// A decoder may deliver in several parts what one piece of input gave.
	if (marks->count > 1 && packed <= vector_last(marks)->packed)
		vector_last(marks)->unpacked = unpacked;
	else
		vector_add(marks, (struct packing_mark){unpacked, packed});
}

static uint64_t packed_offset(const packing_marks *marks, uint64_t unpacked)
{
	size_t low = 0;
	size_t high = marks->count - 1;
	if (unpacked >= marks->items[high].unpacked)
		return marks->items[high].packed;
	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;
		*(marks->items[middle].unpacked <= unpacked ? &low : &high) = middle;
	}
	struct packing_mark before = marks->items[low];
	struct packing_mark after = marks->items[high];
	double part =
		(double)(unpacked - before.unpacked) / (double)(after.unpacked - before.unpacked);
	return before.packed + (uint64_t)(part * (double)(after.packed - before.packed));
}

uint64_t packing_cost(const packing_marks *marks, uint64_t offset, uint64_t size)
{
	if (!marks->count)
		return 0;
	return packed_offset(marks, saturating_add(offset, size)) - packed_offset(marks, offset);
}
