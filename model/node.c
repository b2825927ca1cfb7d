#include "model/node.h"

#include "base/text.h"

// What joins a parent's path to its child's name; NULL where the name stands alone.
static const char *joint_of(const struct node *parent, enum node_kind kind)
{
	if (kind == NODE_MEMBER)
		return ":";
	if (kind != NODE_FILE || parent->kind != NODE_FOLDER)
		return NULL;
	return text_ends_with(parent->path, "/") ? "" : "/";
}

struct node *node_create(const struct node *parent, enum node_kind kind, const char *name)
{
	const char *joint = parent ? joint_of(parent, kind) : NULL;
	size_t before = joint ? strlen(parent->path) + strlen(joint) : 0;
	struct node *node = memory_array(1, sizeof(*node) + before + strlen(name) + 1);
	if (!node)
		return NULL;
	node->parent = parent;
	node->kind = kind;
	node->name = node->path + before;
	stpcpy(joint ? stpcpy(stpcpy(node->path, parent->path), joint) : node->path, name);
	return node;
}

struct node *node_add(node_list *owner, const struct node *parent, enum node_kind kind,
		      const char *name)
{
	struct node *node = node_create(parent, kind, name);
	if (node && vector_add(owner, node))
		return node;
	free(node);
	return NULL;
}

void node_list_release(node_list *nodes)
{
	vector_each (node, nodes) {
		dependencies_release(&(*node)->dependencies);
		free(*node);
	}
	free(nodes->items);
	*nodes = (node_list){0};
}

const struct node *node_above(const struct node *node, enum node_kind kind)
{
	while (node && node->kind != kind)
		node = node->parent;
	return node;
}

bool node_is_within(const struct node *node, const char *path)
{
	while (node->parent && !text_equal(node->path, path))
		node = node->parent;
	return node->parent;
}

bool node_matches(const struct node *node, const char *glob)
{
	return text_matches_tail(glob, node->path) ||
	       (node->kind == NODE_MEMBER && text_matches(glob, node->name));
}

void distribution_title(struct bytes name, struct buffer *into)
{
	static const char *const endings[] = {".whl", ".dist-info"};
	array_each (ending, endings)
		if (bytes_equal(bytes_from(name, name.size - MIN(name.size, strlen(*ending))),
				bytes_of(*ending)))
			name.size -= strlen(*ending);
	struct bytes project = bytes_split(&name, '-');
	for (size_t i = 0; i < project.size; i++)
		buffer_add_char(into, (char)(project.data[i] == '_' ? '-' : project.data[i]));
	if (name.size)
		buffer_add_char(into, ' ');
	buffer_append(into, bytes_until(name, '-'));
}
