// GPUs with their targets, toolkits and last drivers.
#pragma once

#include "paste/questions.h"
#include "view/out/screen.h"

void gpus_show(struct screen *screen, const gpu_list *gpus);
// Warns of each number that was given as a GPU and looks like a CUDA version.
void note_cuda_versions(struct screen *screen, const question_list *questions);
