// The rows of one file, by the rules that need no other file.
#pragma once

#include "analysis/rules/requirements.h"

// The file and its library must be filled in. Rows with only `a` and `f` images are left as
// MOSTLY_SUFFIXED, for the build to settle.
void container_roles_assign(const struct rules *rules, struct wants *wants,
			    struct file_requirements *needs);
