#include "scan/environment/opened.h"

#include "scan/environment/library_search.h"

static void open_late_parts(struct loader *loader, size_t front, const struct known_library *known)
{
	struct file_system *system = &loader->objects->system;
	struct hit hit = loader->all.items[front].hit;
	AUTO_FREE char *real = file_system_real_path(system, hit.object->path);
	AUTO(string_list_release) string_list names = {0};
	if (real)
		file_system_list(system, hit.folder, &names);
	vector_each (name, &names) {
		struct library_name part = library_name_parse(*name);
		if (part.numbers && library_name_is_any(&part, known->late_parts) &&
		    (known->late_parts_share_version
			     ? bytes_equal(part.suffix, library_name_parse(real).suffix)
			     : part.numbers == 2))
			loader_add_need(loader, front, *name, NEED_DELAYED);
	}
}

static bool has_stem(const char *name, const char *stem)
{
	return text_equal(library_name_parse(name).stem, stem);
}

static bool is_needed(const struct loaded *caller, const char *stem)
{
	vector_each (need, &caller->needs)
		if (has_stem(need->name, stem))
			return true;
	return false;
}

// A file may name several versions, and take the one that is there.
static const char *version_to_open(struct loader *loader, size_t caller, const char *name)
{
	struct library_name wanted = library_name_parse(name);
	vector_each (other, &loader->all.items[caller].hit.object->file->loading.named)
		if (has_stem(*other, wanted.stem) && loader_can_find(loader, caller, *other))
			return *other;
	return name;
}

static void open_if_essential(struct loader *loader, size_t caller,
			      const struct known_library *opener, const char *name)
{
	const struct object *object = loader->all.items[caller].hit.object;
	const struct known_library *known = known_library(name);
	struct library_name parsed = library_name_parse(name);
	bool is_part = library_name_is_any(&parsed, opener->late_parts) && !known->optional_because;
	bool is_core = !opener->part && object->has_device_code && parsed.numbers &&
		       (known->part == CUDA_PART_CORE || known->late_parts);
	if ((!is_part && !is_core) || is_needed(&loader->all.items[caller], parsed.stem))
		return;
	AUTO_FREE char *whole =
		parsed.numbers
			? NULL
			: string_printf("%s.%u", name,
					library_name_parse(object_name(object)).version / 100);
	loader_add_need(loader, caller, whole ?: version_to_open(loader, caller, name), NEED_NAMED);
}

void open_named_libraries(struct loader *loader, size_t caller)
{
	const struct object *object = loader->all.items[caller].hit.object;
	const struct known_library *known = known_library(object_name(object));
	if (known->late_parts)
		open_late_parts(loader, caller, known);
	vector_each (name, &object->file->loading.named)
		open_if_essential(loader, caller, known, *name);
}

void open_driver(struct loader *loader, size_t first)
{
	for (size_t i = first; i < loader->all.count; i++) {
		const struct object *object = loader->all.items[i].hit.object;
		if (object_is_for_windows(object) ||
		    (!object->has_device_code &&
		     known_library(object_name(object))->job != JOB_CUDA_RUNTIME))
			continue;
		loader_add_need(loader, i, DRIVER_LIBRARY, NEED_IMPLIED);
		loader_add_need(loader, i, DRIVER_LINK_NAME, NEED_POSSIBLE);
		return;
	}
}

void open_plug_ins(struct loader *loader)
{
	AUTO(string_list_release) string_list names = {0};
	struct hit program = loader->all.items[loader->program].hit;
	vector_each (loaded, &loader->all)
		if (loaded->hit.object->has_device_code)
			return;
	file_system_list(&loader->objects->system, program.folder, &names);
	vector_each (name, &names) {
		struct hit hit = library_name_parse(*name).form && !cuda_part_of(*name)
					 ? library_in_folder(loader->objects, program.folder, *name,
							     program.object, STEP_BESIDE)
					 : (struct hit){0};
		if (hit.object && hit.object->has_device_code)
			loader_add_found(loader, loader->program, *name, NEED_IMPLIED, hit);
	}
}
