// A row for each kernel.
#pragma once

#include "analysis/kernel_list.h"
#include "view/out/screen.h"

struct kernels_view {
	struct screen *screen;
	const struct model *model;
	const struct kernel_request *request;
	const struct kernel_list *list;
	bool mangled;
};

void kernels_show(const struct kernels_view *view);
