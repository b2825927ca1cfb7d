// Which entries a command is about: --arch and --kind.
#pragma once

#include "model/wants.h"

// An empty list selects everything.
struct selection {
	target_list targets;
	VECTOR(const struct kind *) kinds;
};

bool selection_has(const struct selection *selection, struct target target);
bool selection_is_everything(const struct selection *selection);
// Wants the kernels of every selected entry.
void selection_want(const struct selection *selection, const struct model *model,
		    enum wanted wanted, struct wants *wants);
// Whether the model has entries and none is selected. `held` then gets their targets.
bool selection_misses(const struct selection *selection, const struct model *model,
		      target_list *held);
void selection_release(struct selection *selection);
