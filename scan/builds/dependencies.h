// Reads the frameworks that a wheel requires from its METADATA.
#pragma once

#include "model/dependency.h"

void dependencies_read(struct bytes metadata, struct dependency **first);
