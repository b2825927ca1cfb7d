// What is sent to a worker for one trial.
#pragma once

#include "jit/trials.h"
#include "scan/learn/payload.h"

struct parcel {
	struct task task; // points into the parcel and the payloads
	struct buffer container, kernels, inputs;
	struct names kernel_names, input_prints;
	// The header of its PTX, or of its newest; `isa` is 0 if it has none.
	unsigned isa;
	struct target target;
};

#define AUTO_PARCEL AUTO(parcel_release) struct parcel

bool parcel_pack(struct payloads *payloads, const struct trials *trials, const struct trial *trial,
		 struct parcel *parcel, struct error *error);
void parcel_release(struct parcel *parcel);

// Stands for some bytes when looking for identical ones.
struct fingerprint {
	uint64_t size, hashes[2];
};

static inline struct fingerprint fingerprint_of(struct bytes bytes)
{
	return (struct fingerprint){bytes.size,
				    {bytes_hash(bytes), bytes_hash(bytes_from(bytes, 1))}};
}
