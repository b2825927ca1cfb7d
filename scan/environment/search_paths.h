// The folders that an environment's settings give its loader.
#pragma once

#include "scan/environment/file_system.h"
#include "scan/environment/linker_cache.h"

struct search_paths {
	string_list preloads;	   // LD_PRELOAD and /etc/ld.so.preload: files, not folders
	string_list library_path;  // LD_LIBRARY_PATH, with its tokens
	char *library_variable;	   // its text, or NULL
	string_list system;	   // ld.so.conf, then the defaults
	size_t configured;	   // how many of those are from ld.so.conf
	size_t ahead_of_driver;	   // and come before the host's driver in a container
	struct linker_cache cache; // none for an image, where ldconfig runs at the start
	const char *lib_token;	   // what $LIB stands for
	string_list windows_system, windows_path;
	string_list toolkits; // where CUDA is usually installed; no loader looks there by itself
};

void search_paths_read(struct file_system *system, struct search_paths *paths);
void search_paths_release(struct search_paths *paths);

// Adds the folders of a list such as an RPATH, of a file that was opened in `origin`. That may be
// NULL; a token whose value is not known is left as it is.
void search_path_expand(const struct search_paths *paths, const char *list, const char *origin,
			string_list *folders);
bool search_path_has_token(const char *folder);
