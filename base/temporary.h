// Temporary files and folders.
#pragma once

#include "base/file.h"

// $TMPDIR or /tmp; on Windows, %TEMP% or the system's choice.
const char *temporary_directory(void);

// An open file that cannot be left behind.
bool temporary_file_open(struct file *file, struct error *error);
// Says that writing to one failed, from errno.
bool fail_temporary(struct error *error);

// A folder, for a program that takes only named files. *path is NULL when there is none.
bool scratch_create(char **path, struct error *error);
// With the files in it. Does nothing if there is none.
void scratch_remove(char **path);
