// What snapshot and report say of the file that they wrote.
#pragma once

#include "view/out/screen.h"

// `size` is 0 if nothing was written.
void snapshot_show(struct screen *screen, const struct model *model, const char *path, size_t size,
		   bool with_kernels);
void report_show(struct screen *screen, const char *path, size_t size);
