#include "scan/environment/objects.h"

#include "elf/layout.h"
#include "pe/imports.h"
#include "pe/layout.h"
#include "scan/host/linking.h"
#include "scan/python/python.h"
#include "scan/walk/visit.h"

const char *object_name(const struct object *object)
{
	return object->file->soname ? object->file->soname : path_base_name(object->path);
}

static struct object *lookup(const object_map *map, struct bytes key)
{
	struct object **object = map_find(map, key);
	return object ? *object : NULL;
}

static struct object *add_object(struct objects *objects, const char *path,
				 struct whereabouts *found)
{
	struct object *object = memory_array(1, sizeof(*object));
	if (!object || !map_at(&objects->all, buffer_view(&found->identity), object)) {
		free(object);
		return NULL;
	}
	object->file = &object->own;
	object->path = environment_keep(objects->environment, bytes_of(path));
	if (!objects->system.image)
		object->disk_path =
			environment_keep(objects->environment, buffer_view(&found->path));
	return object;
}

// The chain keeps the model's order.
static void index_by_name(struct objects *objects)
{
	AUTO_BUFFER room = {0};
	for (size_t i = objects->all.count; i--;) {
		struct object *object = objects->all.items[i];
		struct object **first =
			map_at(&objects->by_name, loader_key(object_name(object), &room), NULL);
		if (first) {
			object->namesake = *first;
			*first = object;
		}
	}
}

static void take_in(struct objects *objects, const struct operand *operand, struct host_file *file)
{
	AUTO_WHEREABOUTS found = {0};
	bool is_for_windows = file->format == BINARY_PE;
	// pip has launchers for Windows on every system.
	bool is_linkable = (is_for_windows || file->format == BINARY_ELF) &&
			   (!operand->is_interpreter || is_for_windows == SYSTEM_IS_WINDOWS);
	if (!is_linkable || host_file_operand(file) != operand->node)
		return;
	AUTO_FREE char *path = file_system_path_of(&objects->system, file->node);
	if (!path || !file_system_find(&objects->system, path, &found) ||
	    lookup(&objects->all, buffer_view(&found.identity)))
		return;
	struct object *object = add_object(objects, path, &found);
	if (!object)
		return;
	object->node = file->node;
	object->file = file;
	object->has_device_code = file->containers.count;
	object->is_importable = operand->is_interpreter || site_folder_length(path);
}

void objects_start(struct objects *objects)
{
	struct model *model = objects->model;
	const struct operand *operand = &model->operands.items[objects->environment->operand];
	vector_each (file, &model->files)
		take_in(objects, operand, file);
	vector_each (file, &model->hosts)
		take_in(objects, operand, file);
	objects->scanned = objects->all.count;
	index_by_name(objects);
}

static layout_reader *open_host(struct file_system *system, const char *path,
				struct watched_file *file)
{
	if (!watched_file_open(system, path, file))
		return NULL;
	AUTO_READER input = reader_of_source(&file->source);
	struct content content = content_recognise(&input);
	return content.type == CONTENT_HOST ? content.read_layout : NULL;
}

// False unless it is an ELF or PE file.
static bool read_links(struct file_system *system, const char *path, struct host_file *file,
		       bool *has_fatbin)
{
	AUTO_WATCHED_FILE opened = {0};
	AUTO(layout_release) struct layout layout = {0};
	struct error ignored; // the scan reports it, if the file is loaded
	layout_reader *read_layout = open_host(system, path, &opened);
	if (!read_layout)
		return false;
	linking_reader(read_layout, false)(&opened.source, &layout, &ignored);
	vector_each (section, &layout.sections)
		*has_fatbin |= section->name && text_starts_with(section->name, ".nv_fatb");
	linking_take(&layout, file);
	return true;
}

void symbols_read(struct file_system *system, const char *path, struct load_info *loading)
{
	AUTO_WATCHED_FILE opened = {0};
	layout_reader *read_layout = open_host(system, path, &opened);
	if (read_layout)
		(read_layout == pe_read_layout ? pe_read_symbols : elf_read_symbols)(&opened.source,
										     loading);
}

// A path that was found through "$ORIGIN/../lib" is shown without the detour.
static const struct node *node_for(struct objects *objects, struct whereabouts *found)
{
	struct model *model = objects->model;
	const char *path = buffer_text(&found->path);
	if (objects->system.image)
		return node_add(&model->nodes, objects->system.image->archive, NODE_MEMBER, path);
	AUTO_FREE char *folder = objects->system.root ? NULL : path_parent(path);
	AUTO_FREE char *real_folder = folder ? path_resolved(folder) : NULL;
	AUTO_FREE char *direct = real_folder ? path_join(real_folder, path_base_name(path)) : NULL;
	return node_add(&model->nodes, model->operands.items[objects->environment->operand].node,
			NODE_FILE, direct ? direct : path);
}

static struct object *find_object(struct objects *objects, const char *path)
{
	AUTO_WHEREABOUTS found = {0};
	AUTO(host_file_release) struct host_file own = {0};
	if (!file_system_find(&objects->system, path, &found))
		return NULL;
	struct object *object = lookup(&objects->all, buffer_view(&found.identity));
	const char *on_disk = objects->system.image ? NULL : buffer_text(&found.path);
	if (object || (on_disk && !file_is_readable(on_disk, FILE_REGULAR)))
		return object;
	bool has_fatbin = false;
	bool is_library = on_disk ? read_links(&objects->system, on_disk, &own, &has_fatbin)
				  : !found.is_no_binary;
	const struct node *node = node_for(objects, &found);
	if (!node || !(object = add_object(objects, path, &found)))
		return NULL;
	object->node = node;
	object->own = own;
	object->has_device_code = has_fatbin;
	object->is_no_library = !is_library;
	object->is_importable = site_folder_length(path);
	own = (struct host_file){0};
	return object;
}

struct object *object_at(struct objects *objects, const char *path)
{
	struct object **object =
		map_at(&objects->by_path, bytes_of(path), find_object(objects, path));
	return object ? *object : NULL;
}

struct object *object_in(struct objects *objects, const char *folder, const char *name,
			 bool ignores_case)
{
	AUTO_FREE char *path = path_join(folder, name);
	AUTO(string_list_release) string_list names = {0};
	if (!path)
		return NULL;
	bool is_new = ignores_case && !map_find(&objects->by_path, bytes_of(path));
	struct object *object = object_at(objects, path);
	if (object || !is_new || SYSTEM_IS_WINDOWS)
		return object;
	size_t number = objects->by_path.count - 1;
	file_system_list(&objects->system, folder, &names);
	vector_each (other, &names)
		if (!object && !strcasecmp(*other, name))
			object = object_in(objects, folder, *other, false);
	if (object && number < objects->by_path.count)
		objects->by_path.items[number] = object;
	return object;
}

struct object *object_named(struct objects *objects, const char *name)
{
	AUTO_BUFFER room = {0};
	return lookup(&objects->by_name, loader_key(name, &room));
}

struct symbols *object_symbols(struct objects *objects, struct object *object)
{
	if (object->disk_path && !object->has_tried_symbols && !object->file->loading.symbols)
		symbols_read(&objects->system, object->disk_path, &object->file->loading);
	object->has_tried_symbols = true;
	return object->file->loading.symbols;
}

void objects_release(struct objects *objects)
{
	vector_each (object, &objects->all) {
		host_file_release(&(*object)->own);
		free(*object);
	}
	map_release(&objects->all);
	map_release(&objects->by_path);
	map_release(&objects->by_name);
	map_release(&objects->subfolders);
	file_system_release(&objects->system);
}
