#include "scan/environment/links.h"

#include "scan/environment/library_search.h"
#include "scan/environment/releases.h"

struct version_search {
	struct library_name wanted;
	struct names found;
};

// It keeps the soname, so that a library is named once.
static void consider_version(struct version_search *search, const char *name)
{
	struct library_name other = library_name_parse(name);
	if (other.form == search->wanted.form && (other.numbers || other.form == NAME_DLL) &&
	    !other.is_renamed && text_equal(other.stem, search->wanted.stem) &&
	    !bytes_equal(other.soname, search->wanted.soname))
		names_add(&search->found, other.soname);
}

static void consider_folders(struct version_search *search, struct file_system *system,
			     const string_list *folders)
{
	AUTO(string_list_release) string_list names = {0};
	vector_each (folder, folders)
		file_system_list(system, *folder, &names);
	vector_each (name, &names)
		consider_version(search, *name);
}

static struct other_versions find_other_versions(struct link_recorder *recorder,
						 const struct loader *loader, const char *name)
{
	struct objects *objects = recorder->objects;
	struct version_search search = {.wanted = library_name_parse(name)};
	struct other_versions found = {0};
	for (size_t i = 0; i < objects->scanned; i++)
		consider_version(&search, object_name(objects->all.items[i]));
	if (loader->site)
		consider_folders(&search, &objects->system, &loader->site->wheel_folders);
	// The system's toolkit says nothing of a Python that has libraries of its own.
	if (!search.found.all.count) {
		consider_folders(&search, &objects->system, &loader->library_path);
		consider_folders(&search, &objects->system, &recorder->paths->system);
	}
	for (size_t i = 0; i < MIN(search.found.all.count, COUNT_OF(found.names)); i++)
		found.names[i] = environment_keep(objects->environment,
						  name_bytes(search.found.all.items[i]));
	names_release(&search.found);
	return found;
}

static void explain_absence(struct link_recorder *recorder, const struct loader *loader,
			    const struct object *caller, struct link *link)
{
	struct objects *objects = recorder->objects;
	const struct object *copy = library_in_folders(objects, &recorder->paths->system,
						       link->name, caller, STEP_BY_HAND)
					    .object;
	link->is_uncached = copy && !copy->is_no_library;
	copy = link->is_uncached ? copy : object_named(objects, link->name);
	while (copy && !library_suits(copy, caller))
		copy = copy->namesake;
	const string_list *lists[] = {&recorder->paths->toolkits, &recorder->paths->windows_path};
	for (size_t i = 0; !copy && i < 1U + object_is_for_windows(caller); i++)
		copy = library_in_folders(objects, lists[i], link->name, caller, STEP_BY_HAND)
			       .object;
	link->off_path = copy ? copy->node : NULL;
	const struct other_versions *versions =
		map_at(&recorder->versions, bytes_of(link->name),
		       find_other_versions(recorder, loader, link->name));
	if (versions)
		link->other_versions = *versions;
}

static bool is_exported_by_any(const struct loader *loader, const char *symbol)
{
	vector_each (loaded, &loader->all) {
		struct symbols *symbols = object_symbols(loader->objects, loaded->hit.object);
		if (symbols && symbols_has_export(symbols, symbol))
			return true;
	}
	return false;
}

// Only in a program can it be known that nothing else will bring a symbol.
static bool knows_all_symbols(const struct loader *loader)
{
	if (loader->site || loader->program == NOT_FOUND)
		return false;
	vector_each (loaded, &loader->all) {
		if (!object_symbols(loader->objects, loaded->hit.object))
			return false;
		vector_each (need, &loaded->needs)
			if (need->loaded == NOT_FOUND && need->kind == NEED_LINKED)
				return false;
	}
	return true;
}

// What tells that a symbol is expected of one library. Without a version, it names none.
struct expectation {
	const char *library;
	struct bytes prefix;
	struct symbols *shadowed; // or NULL
	bool is_any;
};

static bool is_expected(const struct expectation *expectation, const struct imported_symbol *symbol)
{
	if (symbol->library)
		return *symbol->name && text_equal(symbol->library, expectation->library);
	return expectation->is_any || symbol_has_prefix(symbol->name, expectation->prefix) ||
	       (expectation->shadowed && symbols_has_export(expectation->shadowed, symbol->name));
}

// A library without versions is taken for any. Linux takes a symbol from whichever file has it.
static bool is_lacking(const struct loader *loader, const struct object *caller,
		       struct symbols *offered, const struct imported_symbol *symbol)
{
	if (symbols_has_export(offered, symbol->name))
		return false;
	if (*symbol->name == VERSION_MARK)
		return offered->has_versions;
	return object_is_for_windows(caller) || !is_exported_by_any(loader, symbol->name);
}

static void find_lacking_symbols(const struct loader *loader, struct object *caller,
				 struct object *library, struct object *shadowed, struct link *link)
{
	struct objects *objects = loader->objects;
	struct symbols *wanted = object_symbols(objects, caller);
	if (!wanted)
		return;
	struct expectation expectation = {link->name, symbol_prefix_of(link->name),
					  shadowed ? object_symbols(objects, shadowed) : NULL,
					  !cuda_part_of(link->name) && knows_all_symbols(loader)};
	// Python asks for all of a module's at once.
	link->is_bound_lazily =
		!loader->site && !caller->file->loading.binds_now && !object_is_for_windows(caller);
	vector_each (symbol, &wanted->imports) {
		struct symbols *offered =
			is_expected(&expectation, symbol) ? object_symbols(objects, library) : NULL;
		if (!offered || !is_lacking(loader, caller, offered, symbol))
			continue;
		link->is_bound_lazily &= symbol->may_be_lazy;
		if (!link->lacking_symbols++)
			link->lacking_symbol =
				environment_keep(objects->environment, bytes_of(symbol->name));
	}
}

// A copy that has the symbol, and that the search would come to without the winner's folder.
static const struct node *find_better_copy(const struct loader *loader, const struct object *caller,
					   const struct link *link)
{
	const string_list *lists[] = {&loader->library_path, &loader->paths->system};
	array_each (list, lists)
		vector_each (folder, *list) {
			struct object *copy = library_in_folder(loader->objects, *folder,
								link->name, caller, STEP_SYSTEM)
						      .object;
			struct symbols *symbols =
				copy ? object_symbols(loader->objects, copy) : NULL;
			if (symbols && symbols_has_export(symbols, link->lacking_symbol))
				return copy->node;
		}
	return NULL;
}

static bool is_second_driver(const struct loader *loader, const struct object *caller,
			     const struct hit *winner, const char *real_path)
{
	struct objects *objects = loader->objects;
	if (!objects->environment->is_live)
		return winner->step == STEP_SYSTEM ||
		       library_in_folders(objects, &loader->paths->system, DRIVER_LIBRARY, caller,
					  STEP_BY_HAND)
				       .object != winner->object;
	const struct object *hosts = library_in_system(loader, caller, DRIVER_LIBRARY).object;
	AUTO_FREE char *real = hosts ? file_system_real_path(&objects->system, hosts->path) : NULL;
	if (!real)
		return object_is_scanned(winner->object);
	return hosts != winner->object &&
	       (library_name_parse(real).numbers < 2 ||
		!text_equal(path_base_name(real), path_base_name(real_path)));
}

static void describe_driver(const struct loader *loader, const struct object *caller,
			    const struct hit *winner, struct link *link)
{
	struct environment *environment = loader->objects->environment;
	AUTO_FREE char *real =
		known_library(link->name)->job == JOB_CUDA_DRIVER
			? file_system_real_path(&loader->objects->system, winner->object->path)
			: NULL;
	if (!real)
		return;
	link->real_path = environment_keep(environment, bytes_of(real));
	link->is_second_driver = is_second_driver(loader, caller, winner, real);
	if (compat_branch(real) && !link->is_delayed)
		environment->compat =
			(struct compat){winner->object->node->path, compat_branch(real), true};
}

static void describe_winner(const struct loader *loader, struct object *caller,
			    const struct loaded *winner, struct object *shadowed, struct link *link)
{
	struct objects *objects = loader->objects;
	struct object *library = winner->hit.object;
	link->library = library->node;
	link->step = winner->hit.step;
	link->folder = winner->hit.folder;
	if (objects->environment->is_live && loader->paths->library_variable)
		link->library_path = environment_keep(objects->environment,
						      bytes_of(loader->paths->library_variable));
	link->framework = loader->framework;
	link->shadowed = shadowed ? shadowed->node : NULL;
	if (winner->parent != NOT_FOUND)
		link->first_caller = loader->all.items[winner->parent].hit.object->node;
	if (cuda_part_of(link->name) == CUDA_PART_DRIVER) {
		describe_driver(loader, caller, &winner->hit, link);
		return;
	}
	if (shadowed && cuda_part_of(link->name)) {
		link->release = release_by_names(&objects->system, library);
		link->own_release = release_by_names(&objects->system, shadowed);
	}
	link->is_no_library = library->is_no_library;
	find_lacking_symbols(loader, caller, library, shadowed, link);
	if (link->lacking_symbols && !shadowed && link->step == STEP_LIBRARY_PATH)
		link->shadowed = find_better_copy(loader, caller, link);
}

static bool has_device_code(const struct object *object)
{
	return object && object->has_device_code;
}

// A small image may be meant to get the C library from its base.
static bool is_missed(const struct loader *loader, const struct object *caller, const char *name)
{
	if (has_device_code(object_named(loader->objects, name)))
		return true;
	return !object_is_for_windows(caller) &&
	       (has_device_code(caller) || (loader->is_followed && !loader->site)) &&
	       known_library(name)->job != JOB_SYSTEM;
}

// Most modules of an environment load the same libraries in the same way.
static struct object *own_copy(struct link_recorder *recorder, const struct loader *loader,
			       size_t caller, const struct hit *winner, const char *name)
{
	const struct hit *from = &loader->all.items[caller].hit;
	uintptr_t key[] = {(uintptr_t)loader->site,   (uintptr_t)from->object,
			   (uintptr_t)from->folder,   (uintptr_t)name,
			   (uintptr_t)winner->object, winner->step};
	struct object **copy = map_at(&recorder->copies, BYTES_IN(key),
				      library_own_copy(loader, caller, winner, name));
	return copy ? *copy : NULL;
}

// NOT_FOUND if the library is none of our business.
static size_t record_link(struct link_recorder *recorder, const struct loader *loader,
			  size_t caller_index, const struct need *need)
{
	struct environment *environment = recorder->objects->environment;
	struct object *caller = loader->all.items[caller_index].hit.object;
	const struct loaded *winner =
		need->loaded == NOT_FOUND ? NULL : &loader->all.items[need->loaded];
	struct object *library = winner ? winner->hit.object : NULL;
	enum cuda_part part = cuda_part_of(need->name);
	struct object *own =
		library && part != CUDA_PART_DRIVER
			? own_copy(recorder, loader, caller_index, &winner->hit, need->name)
			: NULL;
	struct object *shadowed = own == library ? NULL : own;
	bool is_lacking = !library || library->is_no_library;
	if ((!library && need->kind >= NEED_IMPLIED) ||
	    (!part && !has_device_code(library) && !has_device_code(shadowed) &&
	     !(is_lacking && is_missed(loader, caller, need->name))))
		return NOT_FOUND;
	if (shadowed) {
		shadowed->is_shadowed = true;
		shadowed->may_be_loaded |= winner->hit.step == STEP_SYSTEM;
	}

	uintptr_t key[] = {(uintptr_t)caller, (uintptr_t)need->name, (uintptr_t)library,
			   (uintptr_t)shadowed};
	size_t number = names_number(&recorder->keys, BYTES_IN(key));
	if (number != environment->links.count)
		return number < environment->links.count ? number : NOT_FOUND;
	struct link link = {.caller = caller->node,
			    .name = need->name,
			    .is_delayed = need->kind != NEED_LINKED && need->kind != NEED_IMPLIED,
			    .is_named = need->kind == NEED_NAMED,
			    .stops_program = loader->is_followed && !loader->site &&
					     loader->program != NOT_FOUND};
	if (library)
		describe_winner(loader, caller, winner, shadowed, &link);
	else if (part != CUDA_PART_DRIVER)
		explain_absence(recorder, loader, caller, &link);
	return vector_add(&environment->links, link) ? number : NOT_FOUND;
}

void links_record(struct link_recorder *recorder, const struct loader *loader, size_t root)
{
	AUTO_FREE bool *is_reached = memory_array(loader->all.count, sizeof(bool));
	AUTO_FREE index_list reached = {0};
	struct load load = {.root = loader->all.items[root].hit.object->node};
	if (!is_reached || !vector_add(&reached, root))
		return;
	is_reached[root] = true;
	for (size_t i = 0; i < reached.count; i++) {
		const struct loaded *loaded = &loader->all.items[reached.items[i]];
		loaded->hit.object->is_loaded = true;
		vector_each (need, &loaded->needs) {
			size_t link = record_link(recorder, loader, reached.items[i], need);
			if (link != NOT_FOUND)
				vector_add(&load.links, link);
			if (need->loaded != NOT_FOUND && !is_reached[need->loaded])
				is_reached[need->loaded] = vector_add(&reached, need->loaded);
		}
	}
	if (!load.links.count || !vector_add(&recorder->objects->environment->loads, load))
		free(load.links.items);
}

void link_recorder_release(struct link_recorder *recorder)
{
	names_release(&recorder->keys);
	map_release(&recorder->versions);
	map_release(&recorder->copies);
}
