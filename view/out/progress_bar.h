// Draws a struct progress on standard error, if that is a terminal and the work takes a while.
#pragma once

#include "base/parallel.h"
#include "base/progress.h"

struct progress_bar {
	struct progress progress;
	struct ticker ticker;
	unsigned ticks;
	bool drawn;
};

void progress_bar_start(struct progress_bar *bar);
// Erases it. Does nothing to a zeroed or stopped bar.
void progress_bar_stop(struct progress_bar *bar);
