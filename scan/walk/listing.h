// Every name in an archive that can hold links, so that they resolve as they would on disk.
#pragma once

#include "archive/archive.h"
#include "base/map.h"
#include "model/node.h"

struct listed {
	enum member_type type;
	char *target;	// of a link
	char *document; // the text of a file that may describe an image, or the system in one
	uint64_t size;	// of a layer on disk, plus 1; else 0
	bool has_other_name, is_no_binary;
};

struct listing {
	const struct node *archive;
	MAP(struct listed) members;
	bool is_image;	       // it is what a container would see
	string_list variables; // that container's: "NAME=VALUE"
	char *working_folder;  // or NULL
};

typedef VECTOR(struct listing) listing_list;

// Without "./" or "/" before it, or "/" after it.
struct bytes plain_member_name(const char *name);

// A later member of the same name replaces the earlier one, as in unpacking.
void listing_add(struct listing *listing, struct bytes name, enum member_type type,
		 const char *target);
// NULL if there is none. It does not follow links.
struct listed *listing_find(const struct listing *listing, struct bytes name);
// Follows the links in every part of the path. False for a loop.
bool listing_resolve(const struct listing *listing, struct bytes path, struct buffer *resolved);
// The same for any tree. `find` gives NULL for what is no link.
typedef const struct listed *member_finder(void *tree, struct bytes name);
bool links_resolve(member_finder *find, void *tree, struct bytes path, struct buffer *resolved);
void listing_release(struct listing *listing);
void listing_list_release(listing_list *listings);
