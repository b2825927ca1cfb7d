// The compilers that run inside programs, and so must know the GPU.
#pragma once

#include "known/library_name.h"

// A program that a Python package brings, and runs for the GPUs from `from_sm` on.
struct packaged_program {
	const char *const *paths; // in the package; the first that exists counts
	const char *variable;	  // that names another to run in its place
	uint32_t from_sm;
	const char *old_variable; // in its place, if the source file has `old_sign`
};

struct known_compiler {
	const char *name;
	const char *users; // what fails with it
	const char *error; // that they are told, or NULL

	// A library.
	const char *const *stems;

	// Or else the programs of a package. If the second is there, the function in that source
	// file says where it takes over, since that has moved between releases.
	const char *package, *project;
	struct packaged_program programs[2];
	const char *source, *choosing_function, *old_sign;
};

extern const struct known_compilers {
	const struct known_compiler *items;
	size_t count;
} all_compilers;
// NULL unless that is the name of one of the libraries.
const struct known_compiler *compiler_of_library(const char *path);
bool is_named_as_compiler(const char *path);
