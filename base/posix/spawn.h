#pragma once

#include <spawn.h>

#include "base/file.h"

// `streams` become its standard input, output and error; NULL gives /dev/null. `attributes` may
// be NULL.
bool spawn_program(const char *path, const char *const arguments[],
		   const struct file *const streams[static 3], const posix_spawnattr_t *attributes,
		   int *id, struct error *error);
