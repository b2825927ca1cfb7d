// Reads what a host file says to the loader, for the scan and for following links.
#pragma once

#include "base/layout.h"
#include "model/model.h"

// The same reader, with a PE file's imports. With `symbols`, also with those of a file that is or
// links one of CUDA's libraries: a stream cannot be asked for them later.
layout_reader *linking_reader(layout_reader *read_layout, bool symbols);
// Moves the format, the CPU and all that concerns linking to the file.
void linking_take(struct layout *layout, struct host_file *file);
