#include "scan/environment/loader.h"

#include "scan/environment/library_search.h"
#include "scan/environment/opened.h"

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
		search_path_expand(loader->paths, own_path, hit.folder,
				   &vector_last(&loader->all)->own_folders);
	if (file->soname || object_is_for_windows(hit.object))
		add_name(loader, object_name(hit.object), loader->all.count - 1);
	return loader->all.count - 1;
}

bool loader_can_find(const struct loader *loader, size_t caller, const char *name)
{
	return index_named(loader, name) != NOT_FOUND || library_find(loader, caller, name).object;
}

void loader_add_found(struct loader *loader, size_t caller, const char *name, enum need_kind kind,
		      struct hit hit)
{
	struct need need = {environment_keep(loader->objects->environment, bytes_of(name)), kind,
			    hit.object ? add_loaded(loader, hit, caller) : NOT_FOUND};
	if (need.loaded != NOT_FOUND)
		add_name(loader, name, need.loaded);
	vector_add(&loader->all.items[caller].needs, need);
}

void loader_add_need(struct loader *loader, size_t caller, const char *name, enum need_kind kind)
{
	size_t index = index_named(loader, name);
	loader_add_found(loader, caller, name, kind,
			 index == NOT_FOUND ? library_find(loader, caller, name)
					    : loader->all.items[index].hit);
}

// Breadth first, as glibc does. What a file opens comes after all that is linked.
static void load_needs(struct loader *loader, size_t first)
{
	for (size_t linked = first, opened = first; opened < loader->all.count;) {
		bool is_linking = linked < loader->all.count;
		size_t next = is_linking ? linked++ : opened++;
		const struct object *object = loader->all.items[next].hit.object;
		// The driver finds its own parts.
		if (cuda_part_of(object_name(object)) == CUDA_PART_DRIVER)
			continue;
		if (!is_linking) {
			open_named_libraries(loader, next);
			continue;
		}
		vector_each (name, &object->file->needed)
			loader_add_need(loader, next, *name, NEED_LINKED);
		vector_each (name, &object->file->loading.delayed)
			loader_add_need(loader, next, *name, NEED_DELAYED);
	}
}

static size_t load(struct loader *loader, struct hit hit)
{
	size_t next = loader->all.count;
	size_t index = hit.object ? add_loaded(loader, hit, NOT_FOUND) : NOT_FOUND;
	load_needs(loader, next);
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

// The linker passes over one that it cannot load.
static void load_preloads(struct loader *loader, const struct object *root, index_list *preloaded)
{
	vector_each (name, &loader->paths->preloads) {
		struct hit hit = object_is_for_windows(root)
					 ? (struct hit){0}
					 : library_find_preload(loader, root, *name);
		size_t index = hit.object && !hit.object->is_no_library
				       ? add_loaded(loader, hit, loader->program)
				       : NOT_FOUND;
		if (index != NOT_FOUND && vector_add(preloaded, index))
			add_name(loader, *name, index);
	}
}

// Returns the first whose needs are to be followed. An interpreter's own are of no interest.
static size_t start_program(struct loader *loader, struct object *root)
{
	struct objects *objects = loader->objects;
	const struct site *site = loader->site;
	if (root->file->loading.is_program) {
		// The kernel follows a program's links before $ORIGIN is set.
		AUTO_FREE char *real = file_system_real_path(&objects->system, root->path);
		loader->site = NULL;
		loader->program = add_loaded(
			loader, hit_at(objects, root, real ?: root->path, STEP_BY_HAND), NOT_FOUND);
		return 0;
	}
	loader->program = site && library_suits(site->interpreter, root)
				  ? add_loaded(loader,
					       hit_at(objects, site->interpreter,
						      site->interpreter_path, STEP_BY_HAND),
					       NOT_FOUND)
				  : NOT_FOUND;
	return loader->all.count;
}

size_t loader_run(struct loader *loader, struct object *root)
{
	AUTO_FREE index_list preloaded = {0};
	size_t first = start_program(loader, root);
	const char *origin =
		loader->program == NOT_FOUND ? NULL : loader->all.items[loader->program].hit.folder;
	vector_each (folder, &loader->paths->library_path)
		search_path_expand(loader->paths, *folder, origin, &loader->library_path);
	load_preloads(loader, root, &preloaded);
	load_needs(loader, first);
	if (needs_framework(loader->site, root))
		import_framework(loader, root);
	size_t index = load(loader, hit_at(loader->objects, root, root->path, STEP_BY_HAND));
	if (index == NOT_FOUND)
		return index;
	vector_each (other, &preloaded) {
		struct hit hit = loader->all.items[*other].hit;
		loader_add_found(loader, index, object_name(hit.object), NEED_IMPLIED, hit);
	}
	first = loader->all.count;
	if (loader->is_followed && index == loader->program)
		open_plug_ins(loader);
	load_needs(loader, first);
	open_driver(loader, index);
	return index;
}

void loader_release(struct loader *loader)
{
	vector_each (loaded, &loader->all) {
		string_list_release(&loaded->own_folders);
		free(loaded->needs.items);
	}
	free(loader->all.items);
	map_release(&loader->by_name);
	string_list_release(&loader->library_path);
}
