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

enum need_kind {
	NEED_LINKED,
	NEED_DELAYED, // until its first use
	NEED_NAMED,   // the same, by dlopen
	// These two are of interest only if they are found.
	NEED_IMPLIED,
	NEED_POSSIBLE,
};

struct need {
	const char *name;
	enum need_kind kind;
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
	const struct site *site;  // NULL unless the process is a Python
	bool is_followed;	  // from a file that the user named
	string_list library_path; // with its tokens replaced
	VECTOR(struct loaded) all;
	MAP(size_t) by_name;		   // in `all`
	size_t program;			   // in `all`, or NOT_FOUND
	const struct framework *framework; // once it has begun to preload; else NULL
};

// Loads the file with all that it needs, and returns its index in `all`; or NOT_FOUND. The first
// four fields must be set, and the others zeroed.
size_t loader_run(struct loader *loader, struct object *root);
void loader_release(struct loader *loader);

// For scan/environment/opened.h. `caller` is an index in `all`.
void loader_add_need(struct loader *loader, size_t caller, const char *name, enum need_kind kind);
void loader_add_found(struct loader *loader, size_t caller, const char *name, enum need_kind kind,
		      struct hit hit);
bool loader_can_find(const struct loader *loader, size_t caller, const char *name);
