// Follows the loader through each environment among the operands. docs/maintainers/environments.md
// has the rules.
#pragma once

#include "scan/walk/inputs.h"

// Adds the model's environments. `outside` gets the libraries that they load and that have not
// been scanned.
void environments_find(const struct scan_options *options, const listing_list *images,
		       struct model *model, input_list *outside);

// For a path as a program in that root would name it: where it is on disk, as a new string.
char *path_in_root(const char *root, const char *path);
// From this process's variables.
struct jit_settings jit_settings_here(void);
