// Each file's targets, with their coverage and bytes.
#pragma once

#include "model/selection.h"
#include "view/screen.h"

void summary_show(struct screen *screen, const struct model *model,
		  const struct selection *selection);
