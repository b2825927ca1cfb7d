#include "scan/environment/file_system.h"

#include "base/environment.h"

#define LARGEST_TEXT (4 * MIB)

static void note_failure(struct file_system *system, const char *disk_path,
			 const struct error *error)
{
	if (system->failure.kind)
		return;
	system->failure = *error;
	system->failed_path = string_from(bytes_of(disk_path));
}

static bool read_watched(const void *store, uint64_t offset, void *into, size_t size,
			 struct error *error)
{
	const struct watched_file *file = store;
	struct source source = file_source(&file->file);
	if (source_read(&source, offset, into, size, error))
		return true;
	note_failure(file->system, file->path, error);
	return false;
}

bool watched_file_open(struct file_system *system, const char *disk_path, struct watched_file *file)
{
	struct error error;
	*file = (struct watched_file){.system = system, .path = disk_path};
	if (file_open_regular(disk_path, &file->file, &error)) {
		file->source = (struct source){read_watched, file, 0, file->file.status.size};
		return true;
	}
	if (file_is_readable(disk_path, FILE_REGULAR))
		note_failure(system, disk_path, &error);
	return false;
}

void watched_file_close(struct watched_file *file)
{
	file_close(&file->file);
}

static const struct listed *find_in_root(void *context, struct bytes name)
{
	struct file_system *system = context;
	if (!listing_find(&system->root_links, name)) {
		AUTO_FREE char *path =
			string_printf("%s/%.*s", system->root, (int)name.size, name.data);
		AUTO_FREE char *target = path ? path_link_target(path) : NULL;
		listing_add(&system->root_links, name, MEMBER_SYMBOLIC_LINK, target);
	}
	return listing_find(&system->root_links, name);
}

// Not for this machine, whose system follows links itself.
static bool resolve(struct file_system *system, const char *path, struct buffer *resolved)
{
	const char *working = system->image && *path != '/' ? system->image->working_folder : NULL;
	AUTO_FREE char *whole = working ? path_join(working, path) : NULL;
	path = whole ?: path;
	return system->image ? listing_resolve(system->image, bytes_of(path), resolved)
			     : links_resolve(find_in_root, system, bytes_of(path), resolved);
}

static bool path_on_disk(struct file_system *system, const char *path, struct buffer *into)
{
	AUTO_BUFFER inside = {0};
	into->size = 0;
	if (!system->root)
		return buffer_add(into, path);
	return resolve(system, path, &inside) &&
	       buffer_printf(into, "%s%s%s", system->root,
			     text_ends_with(system->root, "/") ? "" : "/", buffer_text(&inside));
}

bool file_system_find(struct file_system *system, const char *path, struct whereabouts *found)
{
	struct file_status status;
	struct error ignored;
	found->identity.size = 0;
	if (system->image) {
		const struct listed *listed =
			resolve(system, path, &found->path)
				? listing_find(system->image, buffer_view(&found->path))
				: NULL;
		found->is_no_binary = listed && listed->is_no_binary;
		return listed && listed->type == MEMBER_FILE &&
		       buffer_append(&found->identity, buffer_view(&found->path));
	}
	if (!path_on_disk(system, path, &found->path) ||
	    !file_status(buffer_text(&found->path), &status, NULL, &ignored) ||
	    status.type != FILE_REGULAR)
		return false;
	uint64_t identity[] = {status.device, status.inode};
	return buffer_append(&found->identity, BYTES_IN(identity));
}

bool file_system_may_have_folder(struct file_system *system, const char *path)
{
	AUTO_BUFFER on_disk = {0};
	return system->image || (path_on_disk(system, path, &on_disk) &&
				 file_is_readable(buffer_text(&on_disk), FILE_DIRECTORY));
}

char *file_system_real_path(struct file_system *system, const char *path)
{
	AUTO_BUFFER inside = {0};
	if (file_system_is_live(system))
		return path_resolved(path);
	return resolve(system, path, &inside) ? string_printf("/%s", buffer_text(&inside)) : NULL;
}

static int compare_strings(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

// An archive need not list its folders.
static void list_in_image(const struct listing *image, struct buffer *folder, string_list *names)
{
	AUTO(names_release) struct names seen = {0};
	size_t first = names->count;
	buffer_separate(folder, "/");
	vector_each (name, &image->members.keys.all) {
		if (!bytes_starts_with(name_bytes(*name), buffer_view(folder)))
			continue;
		struct bytes child = bytes_until(bytes_from(name_bytes(*name), folder->size), '/');
		if (child.size && names_add_new(&seen, child))
			string_list_take(names, string_from(child));
	}
	if (names->count > first)
		memory_sort(names->items + first, names->count - first, sizeof(char *),
			    compare_strings);
}

void file_system_list(struct file_system *system, const char *folder, string_list *names)
{
	AUTO_BUFFER path = {0};
	AUTO(directory_listing_release) directory_listing listing = {0};
	struct error error;
	if (system->image && resolve(system, folder, &path))
		list_in_image(system->image, &path, names);
	else if (!system->image && path_on_disk(system, folder, &path) &&
		 !directory_list(buffer_text(&path), &listing, &error) &&
		 file_is_readable(buffer_text(&path), FILE_DIRECTORY))
		note_failure(system, buffer_text(&path), &error);
	vector_each (entry, &listing)
		string_list_take(names, string_from(bytes_of(entry->name)));
}

bool file_system_read(struct file_system *system, const char *path, struct buffer *text)
{
	AUTO_WHEREABOUTS found = {0};
	AUTO_WATCHED_FILE file = {0};
	struct error ignored;
	text->size = 0;
	if (!file_system_find(system, path, &found))
		return false;
	if (system->image) {
		const char *document =
			listing_find(system->image, buffer_view(&found.path))->document;
		return document && buffer_add(text, document);
	}
	return watched_file_open(system, buffer_text(&found.path), &file) &&
	       source_load(&file.source, 0, MIN(file.source.size, LARGEST_TEXT), text, &ignored);
}

char *file_system_variable(const struct file_system *system, const char *name)
{
	struct bytes value = {0};
	if (!system->image)
		return system->root ? NULL : environment_path(name);
	vector_each (variable, &system->image->variables) {
		struct bytes rest = bytes_of(*variable);
		if (bytes_take(&rest, name) && bytes_take(&rest, "="))
			value = rest;
	}
	return value.size ? string_from(value) : NULL;
}

char *file_system_path_of(const struct file_system *system, const struct node *node)
{
	if (system->image)
		return node->kind == NODE_MEMBER && node->parent == system->image->archive
			       ? string_printf("/%s", node->name)
			       : NULL;
	if (node->kind != NODE_FILE)
		return NULL;
	if (!system->root)
		return string_from(bytes_of(node->path));
	const char *inside = node->path + strlen(system->root);
	return text_starts_with(node->path, system->root)
		       ? string_printf("/%s", inside + (*inside == '/'))
		       : NULL;
}

void file_system_release(struct file_system *system)
{
	listing_release(&system->root_links);
	free(system->failed_path);
}

void whereabouts_release(struct whereabouts *found)
{
	buffer_release(&found->path);
	buffer_release(&found->identity);
}
