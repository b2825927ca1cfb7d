// The files and variables of an environment: this machine's, a root folder's or an image's. Paths
// are as a program in there would name them, and no link leads out.
#pragma once

#include "base/file.h"
#include "scan/walk/listing.h"

// With neither a root nor an image, it is this machine's.
struct file_system {
	const char *root;
	const struct listing *image;
	struct listing root_links; // those met so far
	// The first read that failed. What was not found may then have been there.
	struct error failure;
	char *failed_path;
};

// Where a file really is.
struct whereabouts {
	struct buffer path;	// on disk, or its name in the image
	struct buffer identity; // the same for all its names
	bool is_no_binary;	// known only in an image
};

#define AUTO_WHEREABOUTS AUTO(whereabouts_release) struct whereabouts

// A file on disk whose failures are noted in its file system.
struct watched_file {
	struct file_system *system;
	const char *path;
	struct file file;
	struct source source;
};

#define AUTO_WATCHED_FILE AUTO(watched_file_close) struct watched_file

// A file that this user may not read is no failure: the loader passes over it too.
bool watched_file_open(struct file_system *system, const char *disk_path,
		       struct watched_file *file);
void watched_file_close(struct watched_file *file);

static inline bool file_system_is_live(const struct file_system *system)
{
	return !system->root && !system->image;
}

// False unless the path leads to a regular file.
bool file_system_find(struct file_system *system, const char *path, struct whereabouts *found);
// An image need not list its folders.
bool file_system_may_have_folder(struct file_system *system, const char *path);
// The path without links, as a new string; or NULL.
char *file_system_real_path(struct file_system *system, const char *path);
// Adds the names in a folder, in order.
void file_system_list(struct file_system *system, const char *folder, string_list *names);
// An image has only the texts that scan/walk/documents.c keeps.
bool file_system_read(struct file_system *system, const char *path, struct buffer *text);
// A new string; NULL if it is unset or empty.
char *file_system_variable(const struct file_system *system, const char *name);

// The path of a node that was scanned there; NULL if it lies elsewhere, or in an archive.
char *file_system_path_of(const struct file_system *system, const struct node *node);

void file_system_release(struct file_system *system);
void whereabouts_release(struct whereabouts *found);
