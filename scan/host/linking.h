// Reads what a host file says to the loader, for the scan and for following links.
#pragma once

#include "base/layout.h"
#include "model/model.h"
#include "scan/environment/file_system.h"

// The same reader, with a PE file's imports. With `symbols`, also with those of a file that is or
// links one of CUDA's libraries: a stream cannot be asked for them later.
layout_reader *linking_reader(layout_reader *read_layout, bool symbols);
// Moves the format, the CPU and all that concerns linking to the file.
void linking_take(struct layout *layout, struct host_file *file);

// These read a file on disk. False unless it is an ELF or PE file.
bool linking_read(struct file_system *system, const char *path, struct host_file *file,
		  bool *has_fatbin);
void linking_read_symbols(struct file_system *system, const char *path, struct load_info *loading);
