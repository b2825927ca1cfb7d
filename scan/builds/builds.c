#include "scan/builds/builds.h"

#include "base/text.h"
#include "scan/builds/packages.h"

// The landmarks of one archive that say what it is.
struct archive_signs {
	bool is_conda;
	size_t records;
	const char *record;   // the last at its top: "torch-2.1.dist-info/RECORD"
	const char *requires; // what its METADATA does
};

struct finder {
	struct scan *scan;
	struct installed installed;
	MAP(struct archive_signs) signs; // by archive
	MAP(struct node *) builds;
	struct buffer key;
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
		bool is_at_top = strchr(name, '/') == strrchr(name, '/');
		struct archive_signs *signs = signs_of(finder, landmark->archive);
		if (!signs || text_ends_with(name, "/__init__.py"))
			continue;
		if (landmark->text) {
			if (is_at_top && text_ends_with(name, "/METADATA"))
			signs->requires = landmark->text;
		} else if (!text_ends_with(name, "/RECORD")) {
			signs->is_conda = true;
		} else if (is_at_top) {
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
static struct node *build_of_archive(struct finder *finder, const struct node *archive)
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
	if (wheel && signs->requires && !wheel->dependencies)
		dependencies_decode(bytes_until(bytes_of(signs->requires), '\n'),
				    &wheel->dependencies);
	return wheel;
}

// Where the top-level package's name starts in the path, or NOT_FOUND.
static size_t find_python_package(struct finder *finder, const struct location *at)
{
	size_t start = after_site(at->path);
	if (start)
		return strchr(at->path + start, '/') ? start : NOT_FOUND;
	// The nearest folder with an __init__.py, and then each one above it that has one too.
	start = NOT_FOUND;
	for (size_t end = path_folder(at->path).size, from; end; end = from - (from > 0)) {
		for (from = end; from && at->path[from - 1] != '/';)
			from--;
		if (installed_is_python_package(&finder->installed, at->archive,
						bytes_slice(bytes_of(at->path), 0, end)))
			start = from;
		else if (start != NOT_FOUND)
			break;
	}
	return start;
}

// Sets the build, and returns the file's place; NULL for both if it is in none.
static const char *find_build(struct finder *finder, struct placing *placing)
{
	const struct location *at = &placing->at;
	const struct node *parent = at->archive ?: host_file_operand(placing->file);
	struct bytes path = bytes_of(at->path);
	if (at->archive && (placing->build = build_of_archive(finder, at->archive))) {
		placing->is_packed = true;
		return at->path + after_site(at->path);
	}
	if ((placing->ownership = installed_ownership(&finder->installed, *at))) {
		const struct owner *owner = &placing->ownership->owner;
		placing->build =
			build_named(finder, parent, bytes_slice(path, 0, owner->root_bytes),
				    owner->kind, bytes_of(owner->title));
		return at->path + MAX(owner->root_bytes, after_site(at->path));
	}
	size_t start = find_python_package(finder, at);
	if (start == NOT_FOUND)
		return NULL;
	// auditwheel puts the libraries of "name" into "name.libs".
	struct bytes name = bytes_until(bytes_until(bytes_from(path, start), '/'), '.');
	placing->build =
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

static void locate(struct finder *finder, struct placing *placing)
{
	struct host_file *file = placing->file;
	const struct node *node = placed_node(file);
	const char *path = placing->at.path;
	const char *place = path ? find_build(finder, placing) : NULL;
	file->build = placing->build;
	if (place)
		placing->root_bytes = (size_t)(place - path);
	else
		place = path && !placing->at.archive ? from_nearest_folder(node, path) : node->name;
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

static struct location location_of(const struct host_file *file, string_list *paths)
{
	const struct node *node = placed_node(file);
	if (node->kind == NODE_MEMBER)
		return (struct location){node->parent, node->name};
	char *absolute = absolute_path(node);
	return (struct location){NULL,
				 absolute && string_list_take(paths, absolute) ? absolute : NULL};
}

void builds_find(struct scan *scan)
{
	struct finder finder = {.scan = scan};
	AUTO_FREE placing_list placings = {0};
	AUTO(string_list_release) string_list paths = {0};
	binaries_each (file, &scan->model)
		if (!file->place)
			vector_add(&placings,
				   (struct placing){.file = file, .at = location_of(file, &paths)});
	vector_each (placing, &placings)
		if (placing->at.path)
			installed_add(&finder.installed, placing->at, placing->file);
	index_landmarks(&finder);
	installed_survey(&finder.installed, &scan->landmarks);
	vector_each (placing, &placings)
		locate(&finder, placing);
	if (scan->options.finds_environments && !memory_ran_out())
		packages_find(scan, &finder.installed, &placings);
	if (finder.installed.failure.kind && scan->model.files.count)
		host_file_add_problem(scan->model.files.items, &finder.installed.failure, NULL);

	installed_release(&finder.installed);
	map_release(&finder.signs);
	map_release(&finder.builds);
	buffer_release(&finder.key);
}
