// Gives members another place in the tree, or drops them, with all that was found below them.
#pragma once

#include "scan/walk/visit.h"

struct moves {
	struct found_files *found;
	MAP(const struct node *) places; // by node; NULL for one that is dropped
};

#define AUTO_MOVES AUTO(moves_release) struct moves

bool moves_has(const struct moves *moves, const struct node *node);
void moves_add(struct moves *moves, const struct node *member, const struct node *archive,
	       struct bytes name);
void moves_drop(struct moves *moves, const struct node *member);
// Changes the files, landmarks and listings that were found.
void moves_apply(struct moves *moves);
void moves_release(struct moves *moves);

typedef VECTOR(const struct node *) node_refs;

// Every member at or below which something was found, once each.
void found_members(const struct found_files *found, node_refs *members);
