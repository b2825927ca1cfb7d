#pragma once

#include "base/bytes.h"
#include "base/error.h"

// A snapshot or a report is meant to be renewed, but a slip of the hand must not cost a build.
// `is_ours` gets the file's first bytes, and `kind` names what it looks for.
bool may_replace(const char *path, bool force, bool (*is_ours)(struct bytes head), const char *kind,
		 struct error *error);
