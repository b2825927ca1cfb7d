// Finds the build that each file belongs to, and its place in there. Both follow from what lies
// around the file, and not from how it was named to us.
#pragma once

#include "scan/scan.h"

void builds_find(struct scan *scan);
