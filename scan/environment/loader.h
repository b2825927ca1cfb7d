// Does on paper what the dynamic linker, or Windows' loader, would do in one process.
#pragma once

#include "scan/environment/search_paths.h"
#include "scan/environment/sites.h"

// A library, and how the search came to it.
struct hit {
	struct object *object; // NULL if there is none
	enum search_step step;
	const char *folder;
};

struct need {
	const char *name;
	bool is_delayed;
	size_t loaded; // in the process, or NOT_FOUND
};

struct loaded {
	struct hit hit;
	size_t parent;		 // which first needed it, or NOT_FOUND
	string_list own_folders; // its RUNPATH, or else its RPATH
	VECTOR(struct need) needs;
};

struct loader {
	struct objects *objects;
	const struct search_paths *paths;
	const struct site *site; // NULL unless the process is a Python
	VECTOR(struct loaded) all;
	MAP(size_t) by_name;		   // in `all`
	size_t program;			   // in `all`, or NOT_FOUND
	const struct framework *framework; // once it has begun to preload; else NULL
};

// Loads the file with all that it needs, and returns its index in `all`; or NOT_FOUND. The first
// three fields must be set, and the others zeroed.
size_t loader_run(struct loader *loader, struct object *root);
void loader_release(struct loader *loader);
