// A folder as a thin archive, for an image that lies unpacked as an OCI layout.
#include "archive/walkers.h"
#include "base/file.h"

#define DEEPEST 16 // a layout has three levels; this ends a loop of links

struct walk {
	const char *root;
	const struct archive_visitor *visitor;
	size_t members;
};

static bool walk_from(struct walk *walk, const char *folder, unsigned depth, struct error *error)
{
	const struct archive_visitor *visitor = walk->visitor;
	AUTO(directory_listing_release) directory_listing listing = {0};
	AUTO_FREE char *path = path_join(walk->root, folder);
	if (!path)
		return fail_memory(error);
	if (depth > DEEPEST)
		return fail(error, ERROR_LIMIT, NO_OFFSET, "%s lies too deep for an image", folder);
	if (!directory_list(path, &listing, error))
		return false;
	vector_each (entry, &listing) {
		AUTO_FREE char *name = path_join(folder, entry->name);
		AUTO_FREE char *whole = path_join(path, entry->name);
		if (!name || !whole)
			return fail_memory(error);
		if (entry->type == FILE_DIRECTORY ||
		    (entry->type == FILE_LINK && file_is_readable(whole, FILE_DIRECTORY))) {
			if (!walk_from(walk, name, depth + 1, error))
				return false;
		} else if (entry->type != FILE_OTHER) {
			visitor->list(visitor->context, name, MEMBER_FILE, NULL);
			if (visitor->wants(visitor->context, walk->members, name))
				visitor->visit(
					visitor->context,
					&(struct member){.index = walk->members, .name = name});
			walk->members++;
		}
	}
	return true;
}

// The input is the layout's marker file, and stands for the folder that it is in.
static bool walk_folder(struct reader *input UNUSED, const struct archive_visitor *visitor,
			struct error *error)
{
	AUTO_FREE char *root = path_parent(visitor->disk_path);
	return root ? walk_from(&(struct walk){root, visitor, 0}, "", 0, error)
		    : fail_memory(error);
}

const struct archive_format folder_format = {
	.name = "folder", .walk = walk_folder, .has_links = true};
