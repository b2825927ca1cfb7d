#include "scan/loader.h"

#include "model/cuda_library.h"

#define MOST_LOADED 4096

static bool suits(const struct object *library, const struct object *caller)
{
	// What an image's filters left out has no known CPU.
	return library &&
	       (!*library->file->cpu || text_equal(library->file->cpu, caller->file->cpu));
}

static struct hit search_folder(struct objects *objects, const char *folder, const char *name,
				const struct object *caller, enum search_step step)
{
	struct object *object =
		folder ? object_in(objects, folder, name, object_is_for_windows(caller)) : NULL;
	if (!suits(object, caller))
		return (struct hit){0};
	return (struct hit){object, step, environment_keep(objects->environment, bytes_of(folder))};
}

struct hit loader_search_in(struct objects *objects, const string_list *folders, const char *name,
			    const struct object *caller, enum search_step step)
{
	struct hit hit = {0};
	for (size_t i = 0; i < folders->count && !hit.object; i++)
		hit = search_folder(objects, folders->items[i], name, caller, step);
	return hit;
}

static struct hit hit_at(struct objects *objects, struct object *object, const char *path,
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
		search->hit = loader_search_in(search->loader->objects, folders, search->name,
					       search->caller, step);
}

static void look_in_one(struct search *search, const char *folder, enum search_step step)
{
	if (!search->hit.object)
		search->hit = search_folder(search->loader->objects, folder, search->name,
					    search->caller, step);
}

static void look_in_rpath(struct search *search, size_t index)
{
	const struct loaded *loaded = &search->loader->all.items[index];
	if (!loaded->hit.object->file->loading.runpath)
		look_in(search, &loaded->own_folders, STEP_RPATH);
}

static bool torch_preloads(const struct loader *loader, const char *name)
{
	if (!loader->is_importing_torch || !cuda_part_of(name))
		return false;
	return loader->site->torch_preloads == TORCH_PRELOADS_ALL ||
	       (loader->site->torch_preloads == TORCH_PRELOADS_COMPILERS &&
		(shared_library_is(name, "nvrtc") || shared_library_is(name, "nvJitLink")));
}

static void search_as_linux(struct search *search, size_t caller)
{
	const struct loader *loader = search->loader;
	bool has_runpath = search->caller->file->loading.runpath;
	if (torch_preloads(loader, search->name))
		look_in(search, &loader->site->wheel_folders, STEP_TORCH);
	for (size_t at = caller; !has_runpath && at != NOT_FOUND; at = loader->all.items[at].parent)
		look_in_rpath(search, at);
	if (!has_runpath && loader->program != NOT_FOUND)
		look_in_rpath(search, loader->program);
	look_in(search, &loader->paths->library_path, STEP_LIBRARY_PATH);
	if (has_runpath)
		look_in(search, &loader->all.items[caller].own_folders, STEP_RUNPATH);
	look_in(search, &loader->paths->system, STEP_SYSTEM);
}

// Since 3.8, Python does not search PATH for a module's DLLs. conda's does.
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
	if (loader->is_importing_torch && site->wheel_folders.count) {
		look_in_one(search, site->wheel_folders.items[0], STEP_TORCH);
		look_in_one(search, site->prefix_libraries, STEP_TORCH);
	}
	look_in(search, &loader->paths->windows_system, STEP_SYSTEM);
	if (site)
		look_in(search, &site->wheel_folders, STEP_BY_HAND);
	if (!site || site->prefix_libraries ||
	    !text_ends_with(loader->all.items[top].hit.object->path, ".pyd"))
		look_in(search, &loader->paths->windows_path, STEP_PATH);
}

// A Python package may load any other's library first. Outside Python, a library may rely on the
// program that loads it, but a program has only the search paths.
static void search_by_hand(struct search *search)
{
	const struct loader *loader = search->loader;
	if (loader->site)
		look_in(search, &loader->site->wheel_folders, STEP_BY_HAND);
	else if (loader->program != NOT_FOUND)
		return;
	for (struct object *object = object_named(loader->objects, search->name);
	     object && !search->hit.object; object = object->namesake)
		if (suits(object, search->caller) && (object->is_importable || !loader->site))
			search->hit = hit_at(loader->objects, object, object->path, STEP_BY_HAND);
}

static struct hit find_library(const struct loader *loader, size_t caller, const char *name)
{
	struct search search = {loader, loader->all.items[caller].hit.object, name, {0}};
	if (strpbrk(name, "/\\")) {
		struct object *object =
			path_is_remote(name) ? NULL : object_at(loader->objects, name);
		return object ? hit_at(loader->objects, object, name, STEP_RPATH) : search.hit;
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

struct object *loader_own_copy(const struct loader *loader, size_t caller, const struct hit *winner,
			       const char *name)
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

static size_t index_named(const struct loader *loader, const char *name)
{
	AUTO_BUFFER room = {0};
	const struct name *known = names_find(&loader->names, loader_key(name, &room));
	return known && known->number < loader->by_name.count ? loader->by_name.items[known->number]
							      : NOT_FOUND;
}

static void add_name(struct loader *loader, const char *name, size_t index)
{
	AUTO_BUFFER room = {0};
	if (names_add_new(&loader->names, loader_key(name, &room)))
		vector_add(&loader->by_name, index);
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
		struct hit hit = find_library(loader, caller, name);
		need.loaded = hit.object ? add_loaded(loader, hit, caller) : NOT_FOUND;
		if (need.loaded != NOT_FOUND)
			add_name(loader, name, need.loaded);
	}
	vector_add(&loader->all.items[caller].needs, need);
}

// These libraries open others by name when they are first used. cuDNN tries the name with its
// whole version first.
static void add_late_parts(struct loader *loader, size_t front)
{
	struct file_system *system = &loader->objects->system;
	struct hit hit = loader->all.items[front].hit;
	const char *own = object_name(hit.object);
	bool is_cudnn = shared_library_is(own, "cudnn");
	if (!is_cudnn && !shared_library_is(own, "nvrtc"))
		return;
	AUTO_FREE char *real = file_system_real_path(system, hit.object->path);
	const char *version = real ? strstr(path_base_name(real), ".so.") : NULL;
	AUTO(string_list_release) string_list names = {0};
	file_system_list(system, hit.folder, &names);
	vector_each (name, &names)
		if (is_cudnn ? version && text_starts_with(*name, "libcudnn_") &&
				       text_ends_with(*name, version)
			     : text_matches("libnvrtc-builtins.so.*.?", *name))
			add_need(loader, front, *name, true);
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

static bool needs_torch(const struct site *site, const struct object *root)
{
	if (!site || !site->torch)
		return false;
	// Beside torch, a library of NVIDIA's that nothing links would be loaded after it, if at
	// all.
	if (cuda_part_of(object_name(root)))
		return true;
	vector_each (name, &root->file->needed)
		if (bytes_starts_with(shared_library_stem(*name), LITERAL("torch")) ||
		    bytes_starts_with(shared_library_stem(*name), LITERAL("c10")))
			return true;
	return text_starts_with(root->path, site->torch) && root->path[strlen(site->torch)] == '/';
}

// Its first library brings some of CUDA's by the linker's own order. Only then does torch step in.
static void import_torch(struct loader *loader, const struct object *root)
{
	const char *first[] = {"libtorch_global_deps.so", "libtorch_python.so", "torch_python.dll"};
	array_each (name, first) {
		if (loader->site->wheel_folders.count)
			load(loader,
			     search_folder(loader->objects, loader->site->wheel_folders.items[0],
					   *name, root, STEP_TORCH));
		loader->is_importing_torch = true;
	}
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
	vector_each (path, &loader->paths->preloads) {
		struct object *object = object_at(objects, *path);
		if (suits(object, root))
			load(loader, hit_at(objects, object, *path, STEP_PRELOAD));
	}
	if (loader->site && suits(loader->site->interpreter, root)) {
		loader->program = add_loaded(loader,
					     hit_at(objects, loader->site->interpreter,
						    loader->site->interpreter_path, STEP_BY_HAND),
					     NOT_FOUND);
	}
	if (needs_torch(loader->site, root))
		import_torch(loader, root);
	return load(loader, hit);
}

void loader_release(struct loader *loader)
{
	vector_each (loaded, &loader->all) {
		string_list_release(&loaded->own_folders);
		free(loaded->needs.items);
	}
	free(loader->all.items);
	free(loader->by_name.items);
	names_release(&loader->names);
}
