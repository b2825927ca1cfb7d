// The folders that an environment's settings give its loader.
#pragma once

#include "scan/environment/file_system.h"

struct search_paths {
	string_list preloads;	  // LD_PRELOAD: files, not folders
	string_list library_path; // LD_LIBRARY_PATH
	char *library_variable;	  // its text, or NULL
	string_list system;	  // ld.so.conf, then the defaults
	string_list windows_system, windows_path;
	string_list toolkits; // where CUDA is usually installed; no loader looks there by itself
};

void search_paths_read(struct file_system *system, struct search_paths *paths);
void search_paths_release(struct search_paths *paths);

// Adds the folders of an RPATH or RUNPATH, of a file that was opened in `origin`.
void search_path_expand(const char *list, const char *origin, string_list *folders);
