// The programs and libraries of an environment, each once, whatever names lead to it.
#pragma once

#include "model/model.h"
#include "scan/environment/file_system.h"

struct object {
	const struct node *node;
	const char *path;	// by which it was first met
	const char *disk_path;	// NULL in an image
	struct host_file *file; // the model's, or else `own`
	struct host_file own;
	struct object *namesake; // the next of the model's that a loader would know by its name
	bool is_importable;	 // it lies in a Python package
	bool has_device_code;
	bool is_no_library; // a file that the loader would stop at
	bool is_loaded, is_shadowed;
	bool may_be_loaded; // by hand, though the loader by itself would take another
	bool has_tried_symbols;
};

typedef MAP(struct object *) object_map;

struct objects {
	struct file_system system;
	struct model *model;
	struct environment *environment;
	object_map all;		     // by identity; first those of the model
	size_t scanned;		     // how many those are
	object_map by_path, by_name; // NULL for a path that leads to none
	MAP(unsigned)
	subfolders; // by folder: a bit for each of those for a kind of CPU that it has
};

// Takes in the operand's files. The model's lists must not change until the release.
void objects_start(struct objects *objects);
void objects_release(struct objects *objects);

// NULL unless the path leads to a file that can be read.
struct object *object_at(struct objects *objects, const char *path);
// On Windows, names have no case.
struct object *object_in(struct objects *objects, const char *folder, const char *name,
			 bool ignores_case);
// The first of the model's that has this soname or file name, or NULL.
struct object *object_named(struct objects *objects, const char *name);

// Its soname, or else its file's name.
const char *object_name(const struct object *object);
// Of a file on disk.
void symbols_read(struct file_system *system, const char *path, struct load_info *loading);
// NULL if they cannot be read.
struct symbols *object_symbols(struct objects *objects, struct object *object);

static inline bool object_is_scanned(const struct object *object)
{
	return object->file != &object->own;
}

static inline bool object_is_for_windows(const struct object *object)
{
	return object->file->format == BINARY_PE;
}
