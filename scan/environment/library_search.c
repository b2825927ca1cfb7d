#include "scan/environment/library_search.h"
#include "base/parallel.h"

bool library_suits(const struct object *library, const struct object *caller)
{
	// What an image's filters left out has no known CPU.
	return library && (!library->file->cpu || library->file->cpu == caller->file->cpu);
}

static struct hit library_directly_in(struct objects *objects, const char *folder, const char *name,
				      const struct object *caller, enum search_step step)
{
	struct object *object = object_in(objects, folder, name, object_is_for_windows(caller));
	if (!library_suits(object, caller))
		return (struct hit){0};
	return (struct hit){object, step, environment_keep(objects->environment, bytes_of(folder))};
}

// In the linker's order. Those without a level went with glibc 2.37.
static const struct cpu_folder {
	const char *name;
	unsigned level;
} cpu_folders[] = {{"glibc-hwcaps/x86-64-v4", 4},
		   {"glibc-hwcaps/x86-64-v3", 3},
		   {"glibc-hwcaps/x86-64-v2", 2},
		   {"tls", 0},
		   {"haswell", 0},
		   {"x86_64", 0}};

static void remark_on(struct objects *objects, const char *path)
{
	struct environment *environment = objects->environment;
	const char *kept = environment_keep(environment, bytes_of(path));
	vector_each (remark, &environment->remarks)
		if (remark->path == kept)
			return;
	vector_add(&environment->remarks, (struct remark){REMARK_UNKNOWN_SEARCH, kept, ""});
}

// Of another system's CPU, we assume only what every machine with a current GPU has.
static bool is_searched(struct objects *objects, const struct cpu_folder *folder,
			const struct object *copy)
{
	enum { USUAL_LEVEL = 3 };
	bool is_live = objects->environment->is_live;
	if (!folder->level || (!is_live && folder->level > USUAL_LEVEL))
		remark_on(objects, copy->node->path);
	return folder->level && folder->level <= (is_live ? cpu_level() : USUAL_LEVEL) &&
	       cpu_is_x86(copy->file->cpu ?: CPU_X86_64);
}

static unsigned cpu_folders_in(struct objects *objects, const char *folder)
{
	unsigned found = 0;
	if (search_path_has_token(folder))
		remark_on(objects, folder);
	for (size_t i = 0; i < COUNT_OF(cpu_folders); i++) {
		AUTO_FREE char *path = path_join(folder, cpu_folders[i].name);
		found |= (unsigned)(path && file_system_may_have_folder(&objects->system, path))
			 << i;
	}
	return found;
}

// `which` is an index in cpu_folders, or their number for the folder itself.
static struct hit library_below(struct objects *objects, const char *folder, size_t which,
				const char *name, const struct object *caller,
				enum search_step step)
{
	if (which == COUNT_OF(cpu_folders))
		return library_directly_in(objects, folder, name, caller, step);
	const unsigned *there =
		map_at(&objects->subfolders, bytes_of(folder), cpu_folders_in(objects, folder));
	AUTO_FREE char *path =
		there && *there >> which & 1 ? path_join(folder, cpu_folders[which].name) : NULL;
	struct hit hit =
		path ? library_directly_in(objects, path, name, caller, step) : (struct hit){0};
	return hit.object && is_searched(objects, &cpu_folders[which], hit.object)
		       ? hit
		       : (struct hit){0};
}

struct hit library_in_folder(struct objects *objects, const char *folder, const char *name,
			     const struct object *caller, enum search_step step)
{
	struct hit hit = {0};
	const unsigned *there = folder && step <= STEP_SYSTEM && !object_is_for_windows(caller)
					? map_at(&objects->subfolders, bytes_of(folder),
						 cpu_folders_in(objects, folder))
					: NULL;
	for (size_t i = there && *there ? 0 : COUNT_OF(cpu_folders);
	     folder && !hit.object && i <= COUNT_OF(cpu_folders); i++)
		hit = library_below(objects, folder, i, name, caller, step);
	return hit;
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

// What ldconfig would list, when it has run. It passes over a file that is no library.
static struct hit library_after_ldconfig(const struct loader *loader, size_t folders,
					 const struct object *caller, const char *name)
{
	for (size_t which = 0; which <= COUNT_OF(cpu_folders); which++)
		for (size_t i = 0; i < folders; i++) {
			struct hit hit =
				library_below(loader->objects, loader->paths->system.items[i],
					      which, name, caller, STEP_SYSTEM);
			if (hit.object && !hit.object->is_no_library)
				return hit;
		}
	return (struct hit){0};
}

static size_t cpu_folder_of(const char *path)
{
	size_t which = 0;
	while (which < COUNT_OF(cpu_folders) &&
	       !(cpu_folders[which].level &&
		 path_ends_with(path_folder(path), cpu_folders[which].name)))
		which++;
	return which;
}

// The linker tries only its best entry, even if that file has gone.
static struct hit library_in_cache(const struct loader *loader, const struct object *caller,
				   const char *name)
{
	struct objects *objects = loader->objects;
	const word_list *paths = map_find(&loader->paths->cache.paths, bytes_of(name));
	for (size_t which = 0; paths && which <= COUNT_OF(cpu_folders); which++)
		vector_each (path, paths) {
			if (cpu_folder_of(*path) != which)
				continue;
			struct object *object = object_at(objects, *path);
			if (!object)
				return (struct hit){0};
			if (library_suits(object, caller) &&
			    (which == COUNT_OF(cpu_folders) ||
			     is_searched(objects, &cpu_folders[which], object)))
				return hit_at(objects, object, *path, STEP_SYSTEM);
		}
	return (struct hit){0};
}

struct hit library_in_system(const struct loader *loader, const struct object *caller,
			     const char *name)
{
	const struct search_paths *paths = loader->paths;
	const struct environment *environment = loader->objects->environment;
	// The rest of the search would come to the host's, which a container is given.
	if (!environment->is_live && cuda_part_of(name) == CUDA_PART_DRIVER)
		return library_after_ldconfig(loader, paths->ahead_of_driver, caller, name);
	struct hit hit = environment->is_image
				 ? library_after_ldconfig(loader, paths->system.count, caller, name)
				 : library_in_cache(loader, caller, name);
	for (size_t i = paths->configured; i < paths->system.count && !hit.object; i++)
		hit = library_in_folder(loader->objects, paths->system.items[i], name, caller,
					STEP_SYSTEM);
	return hit;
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

// A library's own parts are not on a framework's list.
static bool is_preloaded(const struct search *search)
{
	const struct loader *loader = search->loader;
	const struct preload_sign *sign = loader->framework ? loader->site->preloads : NULL;
	if (!sign || cuda_part_of(search->name) <= CUDA_PART_DRIVER)
		return false;
	struct library_name name = library_name_parse(search->name);
	return !library_name_is_any(&name,
				    known_library(object_name(search->caller))->late_parts) &&
	       (!sign->stems || stem_is_any(name.stem, sign->stems));
}

static void search_as_linux(struct search *search, size_t caller)
{
	const struct loader *loader = search->loader;
	bool has_runpath =
		caller != NOT_FOUND && loader->all.items[caller].hit.object->file->loading.runpath;
	if (is_preloaded(search))
		look_in(search, &loader->site->wheel_folders, STEP_FRAMEWORK);
	for (size_t at = caller; !has_runpath && at != NOT_FOUND; at = loader->all.items[at].parent)
		look_in_rpath(search, at);
	if (!has_runpath && loader->program != NOT_FOUND)
		look_in_rpath(search, loader->program);
	look_in(search, &loader->library_path, STEP_LIBRARY_PATH);
	if (has_runpath)
		look_in(search, &loader->all.items[caller].own_folders, STEP_RUNPATH);
	if (!search->hit.object)
		search->hit = library_in_system(loader, search->caller, search->name);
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

static struct hit library_at(const struct search *search, const char *origin, enum search_step step)
{
	struct objects *objects = search->loader->objects;
	AUTO(string_list_release) string_list path = {0};
	search_path_expand(search->loader->paths, search->name, origin, &path);
	if (path.count && search_path_has_token(path.items[0]))
		remark_on(objects, path.items[0]);
	struct object *object = path.count ? object_at(objects, path.items[0]) : NULL;
	return library_suits(object, search->caller) ? hit_at(objects, object, path.items[0], step)
						     : search->hit;
}

struct hit library_find_preload(const struct loader *loader, const struct object *root,
				const char *name)
{
	struct search search = {loader, root, name, {0}};
	size_t program = loader->program;
	if (strchr(name, '/'))
		return library_at(&search,
				  program == NOT_FOUND ? NULL
						       : loader->all.items[program].hit.folder,
				  STEP_PRELOAD);
	search_as_linux(&search, program);
	search.hit.step = STEP_PRELOAD;
	return search.hit;
}

struct hit library_find(const struct loader *loader, size_t caller, const char *name)
{
	struct search search = {loader, loader->all.items[caller].hit.object, name, {0}};
	if (strpbrk(name, "/\\"))
		return library_at(&search, loader->all.items[caller].hit.folder, STEP_RPATH);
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
