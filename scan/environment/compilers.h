// Finds the compilers that would run in an environment's programs, and their releases.
#pragma once

#include "scan/environment/sites.h"

// After the links have been recorded.
void compilers_find(struct objects *objects, const site_map *sites);
