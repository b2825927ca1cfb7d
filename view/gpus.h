// GPUs with their targets, toolkits and last drivers.
#pragma once

#include "analysis/gpu_names.h"
#include "view/screen.h"

void gpus_show(struct screen *screen, const gpu_list *gpus);
