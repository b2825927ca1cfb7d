// From what people call a GPU to its compute capability. It never guesses: a name with several
// meanings gives them all, and an unknown one gives none.
#pragma once

#include "base/buffer.h"

struct gpu {
	uint32_t sm;
	char name[128]; // empty when only a number was given
};

typedef VECTOR(struct gpu) gpu_list;

// Takes 8.6, sm_86, 86 or (8, 6), and nothing else.
bool gpu_parse_number(struct bytes text, uint32_t *sm);
// Takes one such number, or one name of a product, a vGPU, a chip or a generation. Fills the empty
// list with a GPU for each capability that it may mean; false if there is none.
bool gpu_find(struct bytes name, gpu_list *meanings);
bool gpu_is_known(struct bytes name);
// The error for a name that was not found, which offers the nearest ones. Always false.
bool gpu_fail_unknown(struct bytes name, struct error *error);

// Whether a product exists only in machines with an Arm CPU. A bare number is no product.
bool gpu_has_arm_host(const struct gpu *gpu);
// By its name; false if it has none.
bool gpu_is_consumers(const struct gpu *gpu);

// Every product that we know, in table order.
void gpu_list_models(gpu_list *gpus);
