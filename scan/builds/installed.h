// What the folders above some files say of them: which distribution's RECORD lists each, and which
// folders are Python packages or unpacked conda packages.
#pragma once

#include "base/file.h"
#include "base/map.h"
#include "model/node.h"

struct owner {
	enum node_kind kind;
	const char *title;
	size_t root_bytes; // of the folder that it is installed in, with the slash after it
};

struct installed {
	struct names folders, python_packages, titles;
	MAP(struct owner) owners; // by path
	struct error failure;	  // in reading what this user is allowed to read
};

// The paths are absolute; a NULL is passed over.
void installed_survey(struct installed *installed, const string_list *paths);
void installed_release(struct installed *installed);

// NULL if it has none.
const struct owner *installed_owner(const struct installed *installed, const char *path);
bool installed_is_python_package(const struct installed *installed, struct bytes folder);
