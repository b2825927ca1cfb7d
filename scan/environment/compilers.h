// Finds the compilers that would run in an environment's programs, and their releases.
#pragma once

#include "scan/environment/sites.h"

// After the links have been recorded. Without `sites`, it looks in no package.
void compilers_find(struct objects *objects, const struct sites *sites);
