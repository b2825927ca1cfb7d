#include "scan/environment/loader.h"

#include "scan/environment/library_search.h"

#define MOST_LOADED 4096

static size_t index_named(const struct loader *loader, const char *name)
{
	AUTO_BUFFER room = {0};
	const size_t *index = map_find(&loader->by_name, loader_key(name, &room));
	return index ? *index : NOT_FOUND;
}

static void add_name(struct loader *loader, const char *name, size_t index)
{
	AUTO_BUFFER room = {0};
	map_at(&loader->by_name, loader_key(name, &room), index);
}

static size_t add_loaded(struct loader *loader, struct hit hit, size_t parent)
{
	const struct host_file *file = hit.object->file;
	const char *own_path = file->loading.runpath ? file->loading.runpath : file->loading.rpath;
	vector_each (loaded, &loader->all)
		if (loaded->hit.object == hit.object)
			return (size_t)(loaded - loader->all.items);
	if (loader->all.count == MOST_LOADED ||
	    !vector_add(&loader->all, (struct loaded){.hit = hit, .parent = parent}))
		return NOT_FOUND;
	if (own_path)
		search_path_expand(own_path, hit.folder, &vector_last(&loader->all)->own_folders);
	if (file->soname || object_is_for_windows(hit.object))
		add_name(loader, object_name(hit.object), loader->all.count - 1);
	return loader->all.count - 1;
}

static void add_need(struct loader *loader, size_t caller, const char *name, bool is_delayed)
{
	struct need need = {environment_keep(loader->objects->environment, bytes_of(name)),
			    is_delayed, index_named(loader, name)};
	if (need.loaded == NOT_FOUND) {
		struct hit hit = library_find(loader, caller, name);
		need.loaded = hit.object ? add_loaded(loader, hit, caller) : NOT_FOUND;
		if (need.loaded != NOT_FOUND)
			add_name(loader, name, need.loaded);
	}
	vector_add(&loader->all.items[caller].needs, need);
}

// Some libraries open others by name when they are first used.
static void add_late_parts(struct loader *loader, size_t front)
{
	struct file_system *system = &loader->objects->system;
	struct hit hit = loader->all.items[front].hit;
	const struct known_library *known = known_library(object_name(hit.object));
	AUTO_FREE char *real =
		known->late_parts ? file_system_real_path(system, hit.object->path) : NULL;
	AUTO(string_list_release) string_list names = {0};
	if (real)
		file_system_list(system, hit.folder, &names);
	vector_each (name, &names) {
		struct library_name part = library_name_parse(*name);
		if (part.numbers && library_name_is_any(&part, known->late_parts) &&
		    (known->late_parts_share_version
			     ? bytes_equal(part.suffix, library_name_parse(real).suffix)
			     : part.numbers == 2))
			add_need(loader, front, *name, true);
	}
}

// Breadth first, as glibc does.
static size_t load(struct loader *loader, struct hit hit)
{
	size_t next = loader->all.count;
	size_t index = hit.object ? add_loaded(loader, hit, NOT_FOUND) : NOT_FOUND;
	if (hit.object && hit.object->file->loading.is_program)
		loader->program = index;
	for (; next < loader->all.count; next++) {
		const struct object *object = loader->all.items[next].hit.object;
		// The driver finds its own parts.
		if (cuda_part_of(object_name(object)) == CUDA_PART_DRIVER)
			continue;
		vector_each (name, &object->file->needed)
			add_need(loader, next, *name, false);
		vector_each (name, &object->file->loading.delayed)
			add_need(loader, next, *name, true);
		add_late_parts(loader, next);
	}
	return index;
}

static bool needs_framework(const struct site *site, const struct object *root)
{
	if (!site || !site->framework)
		return false;
	// Beside it, a library of NVIDIA's that nothing links would be loaded after it, if at all.
	if (cuda_part_of(object_name(root)) || strstr(root->path, "-packages/nvidia/"))
		return true;
	vector_each (name, &root->file->needed)
		if (framework_of_library(*name) == site->framework)
			return true;
	return text_starts_with(root->path, site->framework_folder) &&
	       root->path[strlen(site->framework_folder)] == '/';
}

// Its first library brings some of CUDA's by the linker's own order. Only then does it step in.
static void import_framework(struct loader *loader, const struct object *root)
{
	const struct site *site = loader->site;
	words_each (name, site->framework->first_libraries) {
		if (site->wheel_folders.count)
			load(loader,
			     library_in_folder(loader->objects, site->wheel_folders.items[0], *name,
					       root, STEP_FRAMEWORK));
		loader->framework = site->framework;
	}
}

static struct hit find_preload(const struct loader *loader, const char *name,
			       const struct object *root)
{
	struct objects *objects = loader->objects;
	if (strchr(name, '/')) {
		struct object *object = object_at(objects, name);
		return library_suits(object, root) ? hit_at(objects, object, name, STEP_PRELOAD)
						   : (struct hit){0};
	}
	struct hit hit =
		library_in_folders(objects, &loader->paths->library_path, name, root, STEP_PRELOAD);
	return hit.object ? hit
			  : library_in_folders(objects, &loader->paths->system, name, root,
					       STEP_PRELOAD);
}

size_t loader_run(struct loader *loader, struct object *root)
{
	struct objects *objects = loader->objects;
	struct hit hit = hit_at(objects, root, root->path, STEP_BY_HAND);
	loader->program = NOT_FOUND;
	if (root->file->loading.is_program) {
		// The kernel follows a program's links before $ORIGIN is set.
		AUTO_FREE char *real = file_system_real_path(&objects->system, root->path);
		hit = real ? hit_at(objects, root, real, STEP_BY_HAND) : hit;
		loader->site = NULL;
	}
	vector_each (path, &loader->paths->preloads)
		load(loader, find_preload(loader, *path, root));
	if (loader->site && library_suits(loader->site->interpreter, root)) {
		loader->program = add_loaded(loader,
					     hit_at(objects, loader->site->interpreter,
						    loader->site->interpreter_path, STEP_BY_HAND),
					     NOT_FOUND);
	}
	if (needs_framework(loader->site, root))
		import_framework(loader, root);
	return load(loader, hit);
}

void loader_release(struct loader *loader)
{
	vector_each (loaded, &loader->all) {
		string_list_release(&loaded->own_folders);
		free(loaded->needs.items);
	}
	free(loader->all.items);
	map_release(&loader->by_name);
}
