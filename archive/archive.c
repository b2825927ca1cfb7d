#include "archive/walkers.h"

#include <inttypes.h>

#define MOST_EXCUSED (64 * (uint64_t)GIB)

struct expansion_meter expansion_meter_start(struct expansion *whole, const struct reader *input)
{
	return (struct expansion_meter){whole, input, input->offset, 0};
}

bool expansion_meter_add(struct expansion_meter *meter, size_t produced, struct error *error)
{
	uint64_t ratio = meter->whole->limits->expansion;
	uint64_t taken = meter->input->offset - MIN(meter->input->offset, meter->input_start);
	uint64_t all_output = atomic_fetch_add(&meter->whole->output_bytes, produced) + produced;
	meter->output_bytes += produced;

	// The second test catches many members, or many layers, that each pass the first.
	uint64_t excused = MIN(meter->whole->excused_bytes, MOST_EXCUSED);
	if ((meter->output_bytes <= GIB + excused || meter->output_bytes / MAX(taken, 1) < ratio) &&
	    (all_output <= 4 * (uint64_t)GIB + excused ||
	     all_output / MAX(meter->whole->input_bytes, 1) < ratio))
		return true;
	return fail_curable(error, REMEDY_RAISE_EXPANSION, ERROR_LIMIT, NO_OFFSET,
			    "expands more than %" PRIu64 "-fold", ratio);
}
