// pip leaves NVIDIA's packages behind when a framework goes to a release for another CUDA.
#pragma once

#include "model/model.h"

// Marks those for a major version that nothing else in their stack is built for, or loads.
void leftovers_find(struct model *model);
