// What a Python adds to loading: its interpreter, and the folders from which packages load
// libraries by hand.
#pragma once

#include "scan/environment/objects.h"
#include "scan/python/python.h"

struct site {
	string_list folders;	    // on Python's path
	bool is_whole_path;	    // or else there is only the one that a file was found in
	struct object *interpreter; // or NULL
	const char *interpreter_path;
	string_list wheel_folders; // with the libraries of NVIDIA's wheels and of the framework
	char *prefix_libraries;	   // a conda environment's; or NULL

	// The first that is installed, of those whose way of loading is known; or NULL.
	const struct framework *framework;
	char *framework_folder;
	const struct preload_sign *preloads; // NULL if it loads nothing ahead
};

typedef MAP(struct site *) site_map;

struct sites {
	struct objects *objects;
	const struct python_imports *python; // if the environment is an interpreter's
	site_map all;			     // by folder
};

// The Python that would import the file at this path, or NULL.
const struct site *site_of(struct sites *sites, const char *path);
// The folder of a package in that Python, as a new string; or NULL.
char *site_find_package(const struct sites *sites, const struct site *site, const char *name);
void sites_release(struct sites *sites);
