// What the process was given: its arguments, its variables, and the system's own libraries.
#pragma once

#include "base/buffer.h"

// Prepares the standard streams, and gives main()'s arguments as the rest of the program takes
// them. On Windows they become UTF-8. NULL if memory ran out.
const char *const *program_begin(int *count, char *given[]);
// On Windows, a copy with a slash for each backslash, which lasts as long as the arguments do.
const char *argument_as_path(const char *argument);
// Does what a POSIX shell has done already: on Windows, adds the paths that the operand's * and ?
// match. Where none does, adds the operand itself.
void operand_expand(const char *operand, string_list *paths);

// A variable that holds a path, as a new string; NULL if it is unset or empty.
char *environment_path(const char *name);
// For the programs that we start. NULL removes it. Not while other threads run.
void environment_set(const char *name, const char *value);
// As a new string, or NULL.
char *own_program_path(void);
// Adds the folders of a variable such as PATH, without the empty ones.
void environment_folders(const char *name, string_list *folders);
// Adds the folders that the system searches for a library before PATH. Only Windows has any.
void system_library_folders(string_list *folders);

// Loads one of the system's libraries for good. Windows looks only in System32, since the current
// folder may be the one under inspection. The error's message is the loader's reason alone.
void *library_load(const char *name, struct error *error);
void *library_symbol(void *library, const char *name);
// The file that was loaded, as a new string; or NULL.
char *library_path(void *library);
