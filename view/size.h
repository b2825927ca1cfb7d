// Where the bytes go, and what dropping targets would do.
#pragma once

#include "analysis/drop.h"
#include "analysis/sizes.h"
#include "view/screen.h"

// The drop is zeroed if none was asked about.
void size_show(struct screen *screen, const struct model *model, const struct size_request *request,
	       const struct sizes *sizes, const struct drop *drop);
