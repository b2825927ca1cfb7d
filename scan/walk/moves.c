#include "scan/walk/moves.h"

bool moves_has(const struct moves *moves, const struct node *node)
{
	return map_find(&moves->places, ADDRESS(node));
}

static const struct node *note(struct moves *moves, const struct node *from, const struct node *to)
{
	map_at(&moves->places, ADDRESS(from), to);
	return to;
}

static const struct node *copy_under(struct moves *moves, const struct node *member,
				     const struct node *archive, const char *name)
{
	struct node *copy = node_add(&moves->found->nodes, archive, member->kind, name);
	if (copy)
		copy->in_static_library = member->in_static_library;
	return note(moves, member, copy);
}

void moves_add(struct moves *moves, const struct node *member, const struct node *archive,
	       struct bytes name)
{
	AUTO_FREE char *text = string_from(name);
	if (text)
		copy_under(moves, member, archive, text);
}

void moves_drop(struct moves *moves, const struct node *member)
{
	note(moves, member, NULL);
}

static const struct node *new_place(struct moves *moves, const struct node *node)
{
	const struct node **place = map_find(&moves->places, ADDRESS(node));
	if (place)
		return *place;
	if (node->kind != NODE_MEMBER)
		return node;
	const struct node *parent = new_place(moves, node->parent);
	if (parent == node->parent)
		return node;
	return parent ? copy_under(moves, node, parent, node->name) : NULL;
}

static void move_files(struct moves *moves, host_file_list *files)
{
	size_t kept = 0;
	vector_each (file, files)
		if ((file->node = new_place(moves, file->node)))
			files->items[kept++] = *file;
		else
			host_file_release(file);
	files->count = kept;
}

void moves_apply(struct moves *moves)
{
	struct found_files *found = moves->found;
	size_t kept = 0;
	move_files(moves, &found->files);
	move_files(moves, &found->hosts);
	vector_each (landmark, &found->landmarks)
		if ((landmark->archive = new_place(moves, landmark->archive)))
			found->landmarks.items[kept++] = *landmark;
		else
			landmark_release(landmark);
	found->landmarks.count = kept;
	kept = 0;
	vector_each (listing, &found->listings)
		if ((listing->archive = new_place(moves, listing->archive)))
			found->listings.items[kept++] = *listing;
		else
			listing_release(listing);
	found->listings.count = kept;
}

void moves_release(struct moves *moves)
{
	map_release(&moves->places);
}

static void add_with_parents(const struct node *node, struct names *seen, node_refs *members)
{
	for (; node->kind == NODE_MEMBER && names_add_new(seen, ADDRESS(node)); node = node->parent)
		vector_add(members, node);
}

void found_members(const struct found_files *found, node_refs *members)
{
	AUTO(names_release) struct names seen = {0};
	vector_each (file, &found->files)
		add_with_parents(file->node, &seen, members);
	vector_each (file, &found->hosts)
		add_with_parents(file->node, &seen, members);
	vector_each (listing, &found->listings)
		add_with_parents(listing->archive, &seen, members);
}
