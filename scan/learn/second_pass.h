// For a package of whose code only glimpses were kept, when a question needs more.
#pragma once

#include "scan/scan.h"

// Unpacks it again, and keeps all its code. A file that was not met again is left without an
// origin.
void second_pass(struct scan *scan, const struct host_file *file);
