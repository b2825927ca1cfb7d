#include "scan/walk/listing.h"

#define MOST_LINKS 40 // in one path, as on Linux
#define LONGEST_PATH (4 * KIB)

struct bytes plain_member_name(const char *name)
{
	struct bytes plain = bytes_of(name);
	while (bytes_take(&plain, "./") || bytes_take(&plain, "/"))
		;
	while (plain.size && plain.data[plain.size - 1] == '/')
		plain.size--;
	return plain;
}

static void listed_release(struct listed *listed)
{
	free(listed->target);
	free(listed->document);
}

void listing_add(struct listing *listing, struct bytes name, enum member_type type,
		 const char *target)
{
	struct listed *listed = map_at(&listing->members, name, (struct listed){0});
	if (!listed)
		return;
	listed_release(listed);
	*listed = (struct listed){.type = type,
				  .target = target ? string_from(bytes_of(target)) : NULL};
}

struct listed *listing_find(const struct listing *listing, struct bytes name)
{
	return map_find(&listing->members, name);
}

static void drop_last_part(struct buffer *path)
{
	while (path->size && path->data[--path->size] != '/')
		;
}

static bool follow(member_finder *find, void *tree, struct bytes path, unsigned *links,
		   struct buffer *resolved)
{
	if (path.size > LONGEST_PATH)
		return false;
	while (path.size) {
		struct bytes part = bytes_split(&path, '/');
		if (bytes_equal(part, LITERAL("..")))
			drop_last_part(resolved);
		if (!part.size || bytes_equal(part, LITERAL(".")) ||
		    bytes_equal(part, LITERAL("..")))
			continue;
		buffer_separate(resolved, "/");
		buffer_append(resolved, part);
		const struct listed *listed = find(tree, buffer_view(resolved));
		if (!listed || !listed->target)
			continue;
		drop_last_part(resolved);
		if (listed->type == MEMBER_HARD_LINK || listed->target[0] == '/')
			resolved->size = 0;
		if (++*links > MOST_LINKS ||
		    !follow(find, tree, bytes_of(listed->target), links, resolved))
			return false;
	}
	return true;
}

bool links_resolve(member_finder *find, void *tree, struct bytes path, struct buffer *resolved)
{
	unsigned links = 0;
	resolved->size = 0;
	return follow(find, tree, path, &links, resolved);
}

static const struct listed *find_listed(void *listing, struct bytes name)
{
	return listing_find(*(const struct listing **)listing, name);
}

bool listing_resolve(const struct listing *listing, struct bytes path, struct buffer *resolved)
{
	return links_resolve(find_listed, &listing, path, resolved);
}

void listing_release(struct listing *listing)
{
	vector_each (listed, &listing->members)
		listed_release(listed);
	map_release(&listing->members);
	string_list_release(&listing->variables);
	free(listing->working_folder);
	*listing = (struct listing){0};
}

void listing_list_release(listing_list *listings)
{
	vector_each (listing, listings)
		listing_release(listing);
	free(listings->items);
	*listings = (listing_list){0};
}
