// The functions of POSIX that Windows' C library lacks, or does differently.
#pragma once

#include <stddef.h>

char *stpcpy(char *restrict into, const char *restrict text);
// An empty value unsets the variable.
int setenv(const char *name, const char *value, int replaces);
int unsetenv(const char *name);
// libc.c also has a qsort() that keeps equal items in order, as glibc's does.
