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
	int descriptor; // on Windows a handle, of which 32 bits count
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
// Lets the writer of a pipe run further ahead, so that the two take turns less often.
void file_widen_pipe(const struct file *file);
// This and descriptor_write() set errno on failure.
bool file_seek(const struct file *file, uint64_t offset);
bool file_examine(const struct file *file, struct file_status *status, struct error *error);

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

// The length of "/", and on Windows of "C:/", "C:" or "//host/share/"; 0 for a relative path.
size_t path_root_length(const char *path);
// Whether Windows would ask another machine, or a device, for it. Never follow such a path from
// a file: it sends the user's credentials there.
bool path_is_remote(const char *path);
// For a path from a file or another program: on Windows, backslashes become slashes.
void path_normalise(char *path);
// For a name without slashes or control characters. On Windows, changes what would make it a
// path, a stream or a device, such as "..\\a", "a:b" and "nul.txt". It may grow by one byte.
void file_name_make_ordinary(struct buffer *name);

// These return a new string, or NULL.
char *path_join(const char *directory, const char *name);
char *path_parent(const char *path);
// Where `name` leads, if the file at `path` gives it.
char *path_beside(const char *path, const char *name);
char *path_absolute(const char *path);
// NULL unless the path itself is a symbolic link; always on Windows.
char *path_link_target(const char *path);
// Where its links end, whether or not a file is there. NULL for a loop.
char *path_link_end(const char *path);
// Without links and dots, if it exists.
char *path_resolved(const char *path);
