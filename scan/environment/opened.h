// The libraries that a file opens by name while it runs.
#pragma once

#include "scan/environment/loader.h"

// Adds them as needs of loader->all.items[caller].
void open_named_libraries(struct loader *loader, size_t caller);
// The CUDA runtime opens the driver, in the first of the files from `first` on that calls it.
void open_driver(struct loader *loader, size_t first);
// A program without device code may look for it in the libraries beside itself.
void open_plug_ins(struct loader *loader);
