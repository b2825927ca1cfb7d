// Where a loader looks for a library, and in which order. `caller` is an index in loader->all.
#pragma once

#include "scan/environment/loader.h"

struct hit library_find(const struct loader *loader, size_t caller, const char *name);
struct hit library_find_preload(const struct loader *loader, const struct object *root,
				const char *name);
// By the cache and the default folders alone.
struct hit library_in_system(const struct loader *loader, const struct object *caller,
			     const char *name);
// The copy that was installed for the caller: in its own folders, or else in a Python package.
struct object *library_own_copy(const struct loader *loader, size_t caller,
				const struct hit *winner, const char *name);

// Whether there is a library, and for the caller's CPU.
bool library_suits(const struct object *library, const struct object *caller);
// `folder` may be NULL.
struct hit library_in_folder(struct objects *objects, const char *folder, const char *name,
			     const struct object *caller, enum search_step step);
struct hit library_in_folders(struct objects *objects, const string_list *folders, const char *name,
			      const struct object *caller, enum search_step step);
struct hit hit_at(struct objects *objects, struct object *object, const char *path,
		  enum search_step step);
