// What is kept of the text files that describe a Python package.
#pragma once

#include "model/dependency.h"

#define LARGEST_METADATA (8 * MIB)

void dependencies_read(struct bytes metadata, struct dependency **first);

// A METADATA, RECORD or INSTALLER, or the version file of a framework or its companion.
bool is_package_metadata(const char *path);
// The little of it that matters, as a new string. For METADATA, that is the encoded dependencies,
// and a second line if it requires LIBRARY_FINDER.
char *metadata_digest(const char *path, struct bytes text);
