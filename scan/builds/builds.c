#include "scan/builds/builds.h"

#include "base/text.h"
#include "scan/builds/installed.h"

// The landmarks of one archive that say what it is.
struct archive_signs {
	bool is_conda;
	size_t records;
	const char *record; // the last at its top: "torch-2.1.dist-info/RECORD"
	struct landmark *metadata;
};

struct finder {
	struct scan *scan;
	struct names landmarks;		 // each is its archive's address, then its name
	MAP(struct archive_signs) signs; // by archive
	MAP(struct node *) builds;
	struct buffer key;
};

// A file in the archive or on the disk where it lies.
struct location {
	const struct node *archive; // NULL on disk
	const char *path;	    // a member's name, or an absolute path
	const struct node *operand;
};

static struct bytes make_key(struct finder *finder, const void *address, struct bytes text)
{
	finder->key.size = 0;
	buffer_append(&finder->key, ADDRESS(address));
	buffer_append(&finder->key, text);
	return buffer_view(&finder->key);
}

static struct archive_signs *signs_of(struct finder *finder, const struct node *archive)
{
	return map_at(&finder->signs, ADDRESS(archive), (struct archive_signs){0});
}

static void index_landmarks(struct finder *finder)
{
	vector_each (landmark, &finder->scan->landmarks) {
		const char *name = landmark->name;
		struct archive_signs *signs = signs_of(finder, landmark->archive);
		if (!name) {
			if (signs)
				signs->metadata = landmark;
		} else if (text_ends_with(name, "/__init__.py")) {
			names_add(&finder->landmarks,
				  make_key(finder, landmark->archive, path_folder(name)));
		} else if (signs && !text_ends_with(name, "/RECORD")) {
			signs->is_conda = true;
		} else if (signs && strchr(name, '/') == strrchr(name, '/')) {
			signs->records++;
			signs->record = name;
		}
	}
}

// `root` tells apart the builds of one archive or operand.
static struct node *build_named(struct finder *finder, const struct node *parent, struct bytes root,
				enum node_kind kind, struct bytes name)
{
	make_key(finder, parent, root);
	buffer_append(&finder->key, name);
	AUTO_FREE char *text = string_from(name);
	struct node **build =
		map_at(&finder->builds, buffer_view(&finder->key),
		       text ? node_add(&finder->scan->model.nodes, parent, kind, text) : NULL);
	return build ? *build : NULL;
}

// Where the path goes on after its last site-packages folder; 0 if it has none.
static size_t after_site(const char *path)
{
	size_t length = site_folder_length(path);
	return length ? length + 1 : 0;
}

// The build that is the whole archive, or NULL.
static const struct node *build_of_archive(struct finder *finder, const struct node *archive)
{
	const struct archive_signs *signs = signs_of(finder, archive);
	const char *name = path_base_name(archive->name);
	AUTO_BUFFER title = {0};
	if (!signs)
		return NULL;
	if (signs->is_conda || text_ends_with(name, ".conda"))
		return build_named(finder, archive, LITERAL(""), NODE_CONDA_PACKAGE,
				   bytes_of(name));
	bool is_named_wheel = text_ends_with(name, ".whl");
	if (signs->records == 1 && !(is_named_wheel && strchr(name, '-')))
		distribution_title(path_folder(signs->record), &title);
	else if (is_named_wheel)
		distribution_title(bytes_of(name), &title);
	if (!title.size)
		return NULL;
	struct node *wheel =
		build_named(finder, archive, LITERAL(""), NODE_DISTRIBUTION, buffer_view(&title));
	if (wheel && signs->metadata && !wheel->dependencies) {
		wheel->dependencies = signs->metadata->dependencies;
		signs->metadata->dependencies = NULL;
	}
	return wheel;
}

static bool is_python_package(struct finder *finder, struct installed *disk,
			      const struct location *at, struct bytes folder)
{
	if (!at->archive)
		return installed_is_python_package(disk, folder);
	return names_find(&finder->landmarks, make_key(finder, at->archive, folder));
}

// Where the top-level package's name starts in the path, or NOT_FOUND.
static size_t find_python_package(struct finder *finder, struct installed *disk,
				  const struct location *at)
{
	size_t start = after_site(at->path);
	if (start)
		return strchr(at->path + start, '/') ? start : NOT_FOUND;
	// The nearest folder with an __init__.py, and then each one above it that has one too.
	start = NOT_FOUND;
	for (size_t end = path_folder(at->path).size, from; end; end = from - (from > 0)) {
		for (from = end; from && at->path[from - 1] != '/';)
			from--;
		if (is_python_package(finder, disk, at, bytes_slice(bytes_of(at->path), 0, end)))
			start = from;
		else if (start != NOT_FOUND)
			break;
	}
	return start;
}

// Sets the file's build, and returns its place; NULL for both if it is in none.
static const char *find_build(struct finder *finder, struct installed *disk,
			      const struct location *at, struct host_file *file)
{
	const struct node *parent = at->archive ? at->archive : at->operand;
	struct bytes path = bytes_of(at->path);
	if (at->archive && (file->build = build_of_archive(finder, at->archive)))
		return at->path + after_site(at->path);
	const struct owner *owner = at->archive ? NULL : installed_owner(disk, at->path);
	if (owner) {
		file->build = build_named(finder, parent, bytes_slice(path, 0, owner->root_bytes),
					  owner->kind, bytes_of(owner->title));
		return at->path + MAX(owner->root_bytes, after_site(at->path));
	}
	size_t start = find_python_package(finder, disk, at);
	if (start == NOT_FOUND)
		return NULL;
	// auditwheel puts the libraries of "name" into "name.libs".
	struct bytes name = bytes_until(bytes_until(bytes_from(path, start), '/'), '.');
	file->build =
		build_named(finder, parent, bytes_slice(path, 0, start), NODE_PYTHON_PACKAGE, name);
	return at->path + start;
}

// The node that has a place of its own: for an object in a static library, that library.
static const struct node *placed_node(const struct host_file *file)
{
	return file->node->in_static_library ? file->node->parent : file->node;
}

// So that "." gives what the folder's own name would.
static const char *from_nearest_folder(const struct node *node, const char *absolute)
{
	size_t own = node->parent->kind == NODE_FOLDER ? strlen(node->name)
						       : strlen(path_base_name(absolute));
	size_t at = strlen(absolute) - MIN(strlen(absolute), own + 1);
	while (at && absolute[at - 1] != '/')
		at--;
	return absolute + at;
}

static void locate(struct finder *finder, struct installed *disk, const char *absolute,
		   struct host_file *file)
{
	const struct node *node = placed_node(file);
	struct location at = {.path = absolute, .operand = host_file_operand(file)};
	if (node->kind == NODE_MEMBER)
		at = (struct location){node->parent, node->name, at.operand};
	bool has_path = absolute || node->kind == NODE_MEMBER;
	const char *place = has_path ? find_build(finder, disk, &at, file) : NULL;
	if (!place)
		place = absolute ? from_nearest_folder(node, absolute) : node->name;
	if (node == file->node) {
		file->place = string_from(bytes_of(place));
		return;
	}
	file->place = string_printf("%s/%s", place, path_base_name(file->node->name));
	if (!file->build)
		file->build = build_named(finder, node, LITERAL(""), NODE_STATIC_LIBRARY,
					  bytes_of(node->path));
}

// NULL for what is not on disk.
static char *absolute_path(const struct node *node)
{
	if (node->kind != NODE_FILE)
		return NULL;
	bool is_walked = node->parent->kind == NODE_FOLDER;
	AUTO_FREE char *folder =
		is_walked ? string_from(bytes_of(node->parent->path)) : path_parent(node->path);
	AUTO_FREE char *resolved = folder ? path_resolved(folder) : NULL;
	return resolved ? path_join(resolved, is_walked ? node->name : path_base_name(node->path))
			: NULL;
}

void builds_find(struct scan *scan)
{
	struct finder finder = {.scan = scan};
	AUTO(installed_release) struct installed disk = {0};
	AUTO_FREE VECTOR(struct host_file *) files = {0};
	AUTO(string_list_release) string_list paths = {0}; // by file; NULL unless it is on disk
	binaries_each (file, &scan->model)
		if (!file->place && vector_add(&files, file) && vector_add(&paths, NULL))
			*vector_last(&paths) = absolute_path(placed_node(file));
	index_landmarks(&finder);
	installed_survey(&disk, &paths);
	for (size_t i = 0; i < paths.count; i++)
		locate(&finder, &disk, paths.items[i], files.items[i]);
	if (disk.failure.kind && scan->model.files.count)
		host_file_add_problem(scan->model.files.items, &disk.failure, NULL);

	names_release(&finder.landmarks);
	map_release(&finder.signs);
	map_release(&finder.builds);
	buffer_release(&finder.key);
}
