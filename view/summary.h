// Each file's targets, with their coverage and bytes.
#pragma once

#include "analysis/file_groups.h"
#include "model/selection.h"
#include "view/out/screen.h"

struct summary_view {
	struct screen *screen;
	const struct model *model;
	const struct selection *selection;
	const struct file_groups *groups;
	bool verbose; // a table for each file, however many are alike
};

void summary_show(const struct summary_view *view);
