// One item of a list of GPUs, with what people and tools put round it: "GPU 0: Tesla T4",
// "gpu:a100:2", "2x RTX 3090", "RTX 3060 (8.6)".
#pragma once

#include "paste/gpu_text.h"

// Adds the item's GPUs, or fails. An empty item has none.
bool gpu_item_read(struct bytes item, gpu_mention_list *mentions, struct error *error);
