// GPUs gained, lost and moved, as diff and size show them.
#pragma once

#include "analysis/compare/support.h"
#include "view/out/json.h"

// Says whether there was anything to print.
bool print_gpu_changes(struct output *out, const struct gpu_changes *changes);
// Adds "gpus", "lost_in" and "drivers".
void write_gpu_changes(struct json *json, const struct gpu_changes *changes);
