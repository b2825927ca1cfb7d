// Turns what a loader did into the environment's links, with all that is wrong with each.
#pragma once

#include "scan/environment/loader.h"

struct link_recorder {
	struct objects *objects;
	const struct search_paths *paths;
	struct names keys;		     // numbered as the environment's links
	MAP(struct other_versions) versions; // by the name that is needed
	object_map copies;		     // the one that was installed for a caller, or NULL
};

// Records the load of loader->all.items[root], and marks the objects that it loads or shadows.
void links_record(struct link_recorder *recorder, const struct loader *loader, size_t root);
void link_recorder_release(struct link_recorder *recorder);
