// The role of each file, as an ordered array of rules.
#pragma once

#include "analysis/rules/requirements.h"

// Gives each file its reason, once, and finds the sets and builds on the way.
void file_rules_apply(struct requirements *requirements, struct wants *wants);

// How surely a program loads a file.
enum standing {
	STANDING_NONE, // it was filtered out, or is a copy that is not taken
	STANDING_OPTIONAL,
	STANDING_SIDE,
	STANDING_TOP_LEVEL, // a module without device code, at the top of its package
	STANDING_MAIN,
};

// For any file of the model, with or without device code.
enum standing file_standing(const struct requirements *requirements, const struct host_file *file);
