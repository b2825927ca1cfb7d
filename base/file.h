// Reading files and folders.
#pragma once

#include "base/source.h"
#include "base/text.h"

enum file_type { FILE_REGULAR, FILE_DIRECTORY, FILE_LINK, FILE_OTHER };

struct file_status {
	enum file_type type;
	uint64_t device, inode, size;
	int64_t modified_ns;
};

struct file {
	bool is_open;
	int descriptor;
	struct file_status status;
};

#define AUTO_FILE AUTO(file_close) struct file

// Follows symbolic links. `missing`, if given, says whether the failure is that nothing is there.
bool file_status(const char *path, struct file_status *status, bool *missing, struct error *error);
bool file_exists(const char *path);
// Whether it is there, has that type, and may be read by this user.
bool file_is_readable(const char *path, enum file_type type);

// Waits for a writer if the path is a FIFO.
bool file_open(const char *path, struct file *file, struct error *error);
// Never waits, and fails unless the path is a regular file.
bool file_open_regular(const char *path, struct file *file, struct error *error);
struct file file_standard_input(void);
void file_close(struct file *file);

// Fails if the open file's size or time differs from `before`.
bool file_check_unchanged(const struct file *file, const struct file_status *before,
			  struct error *error);

// For regular files. The source must not outlive *file.
struct source file_source(const struct file *file);
// A reader_pull whose context is a struct file.
bool file_pull(void *file, void *into, size_t capacity, size_t *got, struct error *error);

// While set, the system fetches only what is asked for, and does not read ahead.
void file_expect_hops(const struct file *file, bool hopping);
// Where the next read would start.
uint64_t file_position(const struct file *file);

bool file_read_whole(const char *path, struct buffer *into, struct error *error);
bool descriptor_write(int descriptor, struct bytes bytes);

struct directory_entry {
	char *name;
	enum file_type type; // a symbolic link is FILE_LINK
};

typedef VECTOR(struct directory_entry) directory_listing;

// Sorted by name, without "." and "..".
bool directory_list(const char *path, directory_listing *listing, struct error *error);
void directory_listing_release(directory_listing *listing);
// Creates missing parents too.
bool directory_create(const char *path, struct error *error);

// These return a new string, or NULL.
char *path_join(const char *directory, const char *name);
char *path_parent(const char *path);
char *path_absolute(const char *path);
// Without links and dots, if it exists.
char *path_resolved(const char *path);
