// Which release a library is from.
#pragma once

#include "scan/environment/objects.h"

// A VERSION, by the names of its file, of its wheel or of its parts; or 0.
unsigned release_by_names(struct file_system *system, const struct object *object);
