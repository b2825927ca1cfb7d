// Which files the user chose, by globs or by naming a member. A file counts if any of its names
// does. A link may come after its file, so an archive with links is read whole and chosen from
// afterwards.
#include "base/text.h"
#include "scan/walk/moves.h"

bool path_is_excluded(const struct scan_options *options, const char *path)
{
	vector_each (glob, &options->exclude)
		if (text_matches_tail(*glob, path))
			return true;
	return false;
}

bool path_is_included(const struct scan_options *options, const char *path)
{
	vector_each (glob, &options->include)
		if (text_matches_tail(*glob, path))
			return true;
	return !options->include.count;
}

static bool any_matches(const word_list *globs, const struct node *node)
{
	vector_each (glob, globs)
		if (node_matches(node, *glob))
			return true;
	return false;
}

// On disk a walk never enters such a folder. An archive has only the whole names of its files.
static bool is_in_excluded_folder(const struct scan_options *options, const struct node *member)
{
	AUTO_FREE char *path = string_from(bytes_of(member->path));
	char *name = path ? path + (member->name - member->path) : NULL;
	for (char *slash; name && (slash = strrchr(name, '/'));) {
		*slash = '\0';
		if (path_is_excluded(options, path) || path_is_excluded(options, name))
			return true;
	}
	return false;
}

bool node_is_excluded(const struct scan_options *options, const struct node *node)
{
	if (!options->exclude.count)
		return false;
	return any_matches(&options->exclude, node) ||
	       (node->kind == NODE_MEMBER &&
		(is_in_excluded_folder(options, node) || node_is_excluded(options, node->parent)));
}

bool node_is_included(const struct scan_options *options, const struct node *node)
{
	return !options->include.count || any_matches(&options->include, node);
}

bool path_is_within(const char *path, const char *outer)
{
	size_t length = strlen(outer);
	return strncmp(path, outer, length) == 0 &&
	       (!path[length] || path[length] == ':' || path[length] == '/' ||
		outer[length - 1] == '/');
}

bool node_leads_to_choice(const struct visit *visit, const struct node *node)
{
	return (!visit->only || path_is_within(node->path, visit->only) ||
		path_is_within(visit->only, node->path)) &&
	       !node_is_excluded(visit->options, node);
}

// Another name for a file or folder of an archive.
struct alias {
	const char *name; // borrowed from the listing
	size_t name_size;
	size_t next; // with the same target, from 1; 0 for none
};

struct aliases {
	MAP(size_t) first; // by target, from 1
	VECTOR(struct alias) all;
};

static void aliases_release(struct aliases *aliases)
{
	map_release(&aliases->first);
	free(aliases->all.items);
}

static void add_alias(struct aliases *aliases, const struct listing *listing, struct bytes name)
{
	AUTO_BUFFER resolved = {0};
	if (!listing_resolve(listing, name, &resolved))
		return;
	size_t *first = map_at(&aliases->first, buffer_view(&resolved), 0);
	if (first &&
	    vector_add(&aliases->all, (struct alias){(const char *)name.data, name.size, *first}))
		*first = aliases->all.count;
}

// The part of the member that was asked for that lies in this archive; empty if none does.
static struct bytes asked_in(const struct visit *visit, const struct node *archive)
{
	size_t length = strlen(archive->path);
	if (!visit->only || !path_is_within(visit->only, archive->path) ||
	    visit->only[length] != ':')
		return LITERAL("");
	return plain_member_name(visit->only + length + 1);
}

static bool is_chosen(const struct visit *visit, const struct node *node, bool holds_files)
{
	if (holds_files)
		return node_leads_to_choice(visit, node);
	return node_leads_to_choice(visit, node) && node_is_included(visit->options, node) &&
	       (!visit->only || path_is_within(node->path, visit->only));
}

// What could not be read may have been a package with files that are wanted.
static bool may_hold_files(const struct host_file *file)
{
	return !file->format;
}

static void rename_if_alias_is_chosen(const struct visit *visit, const struct aliases *aliases,
				      const struct node *member, bool holds_files,
				      struct moves *moves)
{
	enum { MOST_TRIED = 1024 };
	struct bytes name = plain_member_name(member->name);
	AUTO_BUFFER other = {0};
	size_t tried = 0;
	for (size_t end = name.size; end; end--) {
		const size_t *first = end == name.size || name.data[end] == '/'
					      ? map_find(&aliases->first, bytes_slice(name, 0, end))
					      : NULL;
		size_t next = first ? *first : 0;
		for (; next && tried++ < MOST_TRIED; next = aliases->all.items[next - 1].next) {
			const struct alias *alias = &aliases->all.items[next - 1];
			other.size = 0;
			buffer_append(&other, (struct bytes){(const uint8_t *)alias->name,
							     alias->name_size});
			buffer_append(&other, bytes_from(name, end));
			AUTO_FREE struct node *node =
				node_create(member->parent, NODE_MEMBER, buffer_text(&other));
			if (node && is_chosen(visit, node, holds_files)) {
				moves_add(moves, member, member->parent, buffer_view(&other));
				return;
			}
		}
	}
}

static void rename_by_links(const struct visit *visit, struct found_files *found)
{
	AUTO_MOVES moves = {.found = found};
	AUTO_FREE node_refs members = {0};
	AUTO(names_release) struct names plain_files = {0}; // their paths
	binaries_each (file, found)
		if (!may_hold_files(file))
			names_add(&plain_files, bytes_of(file->node->path));
	found_members(found, &members);
	AUTO_MAP MAP(node_refs) by_archive = {0};
	vector_each (member, &members) {
		node_refs *siblings =
			map_at(&by_archive, ADDRESS((*member)->parent), (node_refs){0});
		if (siblings)
			vector_add(siblings, *member);
	}

	vector_each (listing, &found->listings) {
		AUTO(aliases_release) struct aliases aliases = {0};
		struct bytes asked = bytes_until(asked_in(visit, listing->archive), ':');
		// The first link in the archive is tried first, after what was asked for.
		for (size_t i = listing->members.count; i--;)
			if (listing->members.items[i].target)
				add_alias(&aliases, listing,
					  name_bytes(listing->members.keys.all.items[i]));
		if (asked.size)
			add_alias(&aliases, listing, asked);
		node_refs *inside =
			map_find(&by_archive, ADDRESS(listing->archive)) ?: &(node_refs){0};
		vector_each (member, inside) {
			bool holds_files = !names_find(&plain_files, bytes_of((*member)->path));
			if (!moves_has(&moves, *member) && !is_chosen(visit, *member, holds_files))
				rename_if_alias_is_chosen(visit, &aliases, *member, holds_files,
							  &moves);
		}
	}
	vector_each (siblings, &by_archive)
		free(siblings->items);
	moves_apply(&moves);
}

static bool has_member(const struct listing *listing, struct bytes asked)
{
	AUTO_BUFFER resolved = {0};
	if (!listing_resolve(listing, asked, &resolved))
		return false;
	if (listing_find(listing, buffer_view(&resolved)))
		return true;
	buffer_add_char(&resolved, '/');
	vector_each (name, &listing->members.keys.all)
		if (bytes_starts_with(name_bytes(*name), buffer_view(&resolved)))
			return true;
	return false;
}

static void keep_chosen(const struct visit *visit, host_file_list *files, size_t *left_out)
{
	size_t kept = 0;
	vector_each (file, files) {
		const struct node *node = file->node;
		if (node->kind != NODE_MEMBER || is_chosen(visit, node, may_hold_files(file))) {
			files->items[kept++] = *file;
			continue;
		}
		*left_out += !visit->only || path_is_within(node->path, visit->only);
		host_file_release(file);
	}
	files->count = kept;
}

void choose_members(const struct visit *visit)
{
	struct found_files *found = visit->found;
	const struct scan_options *options = visit->options;
	size_t uncounted = 0;
	if (found->listings.count &&
	    (visit->only || options->include.count || options->exclude.count)) {
		rename_by_links(visit, found);
		keep_chosen(visit, &found->files, &found->tally.filtered_out);
		keep_chosen(visit, &found->hosts, &uncounted);
		vector_each (listing, &found->listings) {
			struct bytes asked = asked_in(visit, listing->archive);
			found->met_member |= asked.size && has_member(listing, asked);
		}
		vector_each (file, &found->files)
			found->met_member |=
				visit->only && path_is_within(file->node->path, visit->only);
	}
}
