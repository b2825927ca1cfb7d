// Finds the GPUs in a typed list, or in what nvidia-smi, lspci or Slurm printed. It passes over
// only what it knows to be no GPU; anything else is a mention, for paste/gpu_names.h to judge.
#pragma once

#include "base/buffer.h"

struct gpu_mention {
	struct bytes name; // or a number; borrowed from the text
	uint32_t sm;	   // a capability that was stated beside the name, or 0
};

typedef VECTOR(struct gpu_mention) gpu_mention_list;

// `text` has been through pasted_clean. Fails if it mentions no GPU.
bool gpu_text_read(struct bytes text, gpu_mention_list *mentions, struct error *error);
