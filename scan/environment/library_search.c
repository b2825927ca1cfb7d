#include "scan/environment/library_search.h"

bool library_suits(const struct object *library, const struct object *caller)
{
	// What an image's filters left out has no known CPU.
	return library && (!library->file->cpu || library->file->cpu == caller->file->cpu);
}

struct hit library_in_folder(struct objects *objects, const char *folder, const char *name,
			     const struct object *caller, enum search_step step)
{
	if (!folder)
		return (struct hit){0};
	struct object *object = object_in(objects, folder, name, object_is_for_windows(caller));
	if (!library_suits(object, caller))
		return (struct hit){0};
	return (struct hit){object, step, environment_keep(objects->environment, bytes_of(folder))};
}

struct hit library_in_folders(struct objects *objects, const string_list *folders, const char *name,
			      const struct object *caller, enum search_step step)
{
	struct hit hit = {0};
	for (size_t i = 0; i < folders->count && !hit.object; i++)
		hit = library_in_folder(objects, folders->items[i], name, caller, step);
	return hit;
}

struct hit hit_at(struct objects *objects, struct object *object, const char *path,
		  enum search_step step)
{
	AUTO_FREE char *folder = path_parent(path);
	return (struct hit){object, step,
			    environment_keep(objects->environment, bytes_of(folder ? folder : ""))};
}

// One search, which ends at its first hit.
struct search {
	const struct loader *loader;
	const struct object *caller;
	const char *name;
	struct hit hit;
};

static void look_in(struct search *search, const string_list *folders, enum search_step step)
{
	if (!search->hit.object)
		search->hit = library_in_folders(search->loader->objects, folders, search->name,
						 search->caller, step);
}

static void look_in_one(struct search *search, const char *folder, enum search_step step)
{
	if (!search->hit.object)
		search->hit = library_in_folder(search->loader->objects, folder, search->name,
						search->caller, step);
}

static void look_in_rpath(struct search *search, size_t index)
{
	const struct loaded *loaded = &search->loader->all.items[index];
	if (!loaded->hit.object->file->loading.runpath)
		look_in(search, &loaded->own_folders, STEP_RPATH);
}

static bool is_preloaded(const struct loader *loader, const char *name)
{
	const struct preload_sign *sign = loader->framework ? loader->site->preloads : NULL;
	return sign && cuda_part_of(name) &&
	       (!sign->stems || stem_is_any(library_name_parse(name).stem, sign->stems));
}

static void search_as_linux(struct search *search, size_t caller)
{
	const struct loader *loader = search->loader;
	bool has_runpath = search->caller->file->loading.runpath;
	if (is_preloaded(loader, search->name))
		look_in(search, &loader->site->wheel_folders, STEP_FRAMEWORK);
	for (size_t at = caller; !has_runpath && at != NOT_FOUND; at = loader->all.items[at].parent)
		look_in_rpath(search, at);
	if (!has_runpath && loader->program != NOT_FOUND)
		look_in_rpath(search, loader->program);
	look_in(search, &loader->paths->library_path, STEP_LIBRARY_PATH);
	if (has_runpath)
		look_in(search, &loader->all.items[caller].own_folders, STEP_RUNPATH);
	look_in(search, &loader->paths->system, STEP_SYSTEM);
}

// Since 3.8, Python does not search PATH for a module's DLLs.
static void search_as_windows(struct search *search, size_t caller)
{
	const struct loader *loader = search->loader;
	const struct site *site = loader->site;
	size_t top = caller;
	while (loader->all.items[top].parent != NOT_FOUND)
		top = loader->all.items[top].parent;
	look_in_one(search, loader->all.items[top].hit.folder, STEP_BESIDE);
	if (loader->program != NOT_FOUND)
		look_in_one(search, loader->all.items[loader->program].hit.folder, STEP_BESIDE);
	if (loader->framework && site->wheel_folders.count) {
		look_in_one(search, site->wheel_folders.items[0], STEP_FRAMEWORK);
		look_in_one(search, site->prefix_libraries, STEP_FRAMEWORK);
	}
	look_in(search, &loader->paths->windows_system, STEP_SYSTEM);
	if (site)
		look_in(search, &site->wheel_folders, STEP_BY_HAND);
	if (!site ||
	    library_name_parse(loader->all.items[top].hit.object->path).form != NAME_MODULE)
		look_in(search, &loader->paths->windows_path, STEP_PATH);
}

// A Python package may load any other's library first, and a program one that lies with its
// plug-in.
static bool may_be_loaded_by_hand(const struct search *search, const struct object *library)
{
	const struct site *site = search->loader->site;
	if (site && site->is_whole_path)
		return library->is_importable;
	if (site && !site->folders.count)
		return false;
	struct bytes top = site ? bytes_of(site->folders.items[0]) : path_folder(library->path);
	const char *inner = site ? library->path : search->caller->path;
	return bytes_starts_with(bytes_of(inner), top) && (!top.size || inner[top.size] == '/');
}

static void search_by_hand(struct search *search)
{
	const struct loader *loader = search->loader;
	if (loader->site)
		look_in(search, &loader->site->wheel_folders, STEP_BY_HAND);
	else if (loader->program != NOT_FOUND)
		return;
	for (struct object *object = object_named(loader->objects, search->name);
	     object && !search->hit.object; object = object->namesake)
		if (library_suits(object, search->caller) && may_be_loaded_by_hand(search, object))
			search->hit = hit_at(loader->objects, object, object->path, STEP_BY_HAND);
}

struct hit library_find(const struct loader *loader, size_t caller, const char *name)
{
	struct search search = {loader, loader->all.items[caller].hit.object, name, {0}};
	if (strpbrk(name, "/\\")) {
		AUTO(string_list_release) string_list path = {0};
		search_path_expand(name, loader->all.items[caller].hit.folder, &path);
		struct object *object =
			path.count ? object_at(loader->objects, path.items[0]) : NULL;
		return object ? hit_at(loader->objects, object, path.items[0], STEP_RPATH)
			      : search.hit;
	}
	(object_is_for_windows(search.caller) ? search_as_windows : search_as_linux)(&search,
										     caller);
	if (cuda_part_of(name) == CUDA_PART_DRIVER)
		return search.hit;
	search_by_hand(&search);
	if (loader->site) {
		look_in_one(&search, loader->site->prefix_libraries, STEP_BY_HAND);
		if (object_is_for_windows(search.caller))
			look_in(&search, &loader->paths->toolkits, STEP_BY_HAND);
	}
	return search.hit;
}

struct object *library_own_copy(const struct loader *loader, size_t caller,
				const struct hit *winner, const char *name)
{
	const struct loaded *loaded = &loader->all.items[caller];
	struct search search = {loader, loaded->hit.object, name, {0}};
	look_in(&search, &loaded->own_folders, STEP_RUNPATH);
	if (object_is_for_windows(search.caller))
		look_in_one(&search, loaded->hit.folder, STEP_BESIDE);
	if (loader->site && !winner->object->is_importable && winner->step != STEP_RPATH &&
	    winner->step != STEP_RUNPATH)
		search_by_hand(&search);
	return search.hit.object;
}
