// From what people call a GPU to its compute capability. It never guesses: a name with several
// meanings gives them all, and an unknown one gives none.
#pragma once

#include "base/buffer.h"

struct gpu {
	uint32_t sm;
	char name[128]; // empty when only a number was given
};

typedef VECTOR(struct gpu) gpu_list;

// Takes 8.6, sm_86, 86, (8, 6), a product's name, or a generation's. Appends one GPU for each
// capability that it may mean. The error of an unknown name offers the nearest ones.
bool gpu_look_up(const char *typed, gpu_list *gpus, struct error *error);

// Whether a product exists only in machines with an Arm CPU. A bare number is no product.
bool gpu_has_arm_host(const struct gpu *gpu);

// Every product that we know, in table order.
void gpu_list_models(gpu_list *gpus);
