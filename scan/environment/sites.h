// What a Python adds to loading: its interpreter, and the folders from which packages load
// libraries by hand.
#pragma once

#include "scan/environment/objects.h"
#include "scan/python/python.h"

// Which of its libraries PyTorch loads by their paths, which puts them ahead of any setting.
enum torch_preloads {
	TORCH_PRELOADS_ON_FAILURE, // only if one is not found
	TORCH_PRELOADS_COMPILERS,  // NVRTC and nvJitLink
	TORCH_PRELOADS_ALL,
};

struct site {
	string_list folders;	    // on Python's path
	bool is_whole_path;	    // or else there is only the one that a file was found in
	struct object *interpreter; // or NULL
	const char *interpreter_path;
	string_list wheel_folders; // with the libraries of NVIDIA's wheels and of PyTorch
	char *prefix_libraries;	   // a conda environment's; or NULL
	char *torch, *triton;	   // their folders, or NULL
	enum torch_preloads torch_preloads;
};

typedef MAP(struct site *) site_map;

struct sites {
	struct objects *objects;
	const struct python_imports *python; // if the environment is an interpreter's
	site_map all;			     // by folder
};

// The Python that would import the file at this path, or NULL.
const struct site *site_of(struct sites *sites, const char *path);
void sites_release(struct sites *sites);
