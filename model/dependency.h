// The frameworks that a wheel requires. Their device code is not in the wheel, and must load too.
#pragma once

#include "base/binary.h"
#include "base/buffer.h"
#include "known/frameworks.h"

#define MOST_DEPENDENCIES 16

struct dependency {
	struct dependency *next;
	const struct framework *framework;
	struct project_name project;
	unsigned release;   // that it pins, as a VERSION; 0 unless that is one of PyPI's
	const char *marker; // under which it holds; empty for always
	char requirement[]; // "torch==2.5.1"
};

// Appends one, unless the requirement names no framework.
void dependency_add(struct dependency **first, struct bytes requirement, struct bytes marker);
void dependencies_release(struct dependency **first);

// False if its marker is known to leave out the system of such files.
bool dependency_may_hold(const struct dependency *dependency, enum binary_format format,
			 enum cpu cpu);
// By the numbers of the release alone: a build from source, or for another CUDA, is that release.
bool dependency_accepts(const struct dependency *dependency, const char *version);
// Its first two numbers, as a VERSION.
unsigned release_number(const char *version);

// "torch==2.5.1; jax if MARKER": the form that snapshots and JSON have, which must not change.
void dependencies_encode(const struct dependency *first, struct buffer *into);
void dependencies_decode(struct bytes text, struct dependency **first);
