// A row for each entry.
#pragma once

#include "model/selection.h"
#include "view/out/screen.h"

struct list_view {
	struct screen *screen;
	const struct selection *selection;
	uint64_t container; // only the one with this number, unless 0
	bool loadable;	    // only such containers
};

void list_show(const struct list_view *view, const struct model *model);
