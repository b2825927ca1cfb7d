// The frameworks that a wheel requires. Their device code is not in the wheel, and must load too.
#pragma once

#include "base/buffer.h"
#include "known/frameworks.h"

#define MOST_DEPENDENCIES 16

struct dependency {
	struct dependency *next;
	const struct framework *framework;
	unsigned release;   // that it pins, as a VERSION; 0 unless that is one of PyPI's
	const char *marker; // under which it holds; empty for always
	char requirement[]; // "torch==2.5.1"
};

// Appends one, unless the requirement names no framework.
void dependency_add(struct dependency **first, struct bytes requirement, struct bytes marker);
void dependencies_release(struct dependency **first);

// False if its marker is known to leave out x86-64 Linux.
bool dependency_may_hold_on_linux(const struct dependency *dependency);

// "torch==2.5.1; jax if MARKER": the form that snapshots and JSON have, which must not change.
void dependencies_encode(const struct dependency *first, struct buffer *into);
void dependencies_decode(struct bytes text, struct dependency **first);
