// Python environments: what an interpreter would import.
#pragma once

#include "base/buffer.h"
#include "model/environment.h"

struct python_import {
	const char *name;   // "torch"
	const char *path;   // its folder or file
	const char *winner; // the copy that Python takes instead, or NULL if it takes this one
};

struct python_imports {
	VECTOR(struct python_import) all;
	const char *executable, *base_prefix;
	word_list folders;  // on its path
	word_list suffixes; // of its extension modules
	VECTOR(struct remark) remarks;
	struct buffer text; // holds the strings
};

// Runs the interpreter, which is a path or a name on $PATH, but nothing from its environment.
bool python_list_imports(const char *interpreter, struct python_imports *imports,
			 struct error *error);
void python_imports_release(struct python_imports *imports);

// Whether the file is named as an extension module for another Python, or this one would
// take another suffix first.
bool python_rejects_module(const struct python_imports *imports, const char *path);

// Python's sources and C's headers: nine in ten files of an environment, and not worth opening.
bool python_is_source_name(const char *name);
// The copies that win, less those that are only Python source.
void python_list_paths(const struct python_imports *imports, word_list *paths);

// A folder from which uv, pip or conda make hard links into their environments.
bool is_package_cache(struct bytes name);
// The length of the path up to and with its last site-packages folder; 0 if it has none.
size_t site_folder_length(const char *path);
