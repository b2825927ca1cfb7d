#include "base/system_file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static struct file_status status_from(const struct stat *info)
{
	return (struct file_status){
		.type = S_ISREG(info->st_mode)	 ? FILE_REGULAR
			: S_ISDIR(info->st_mode) ? FILE_DIRECTORY
			: S_ISLNK(info->st_mode) ? FILE_LINK
						 : FILE_OTHER,
		.device = info->st_dev,
		.inode = info->st_ino,
		.size = (uint64_t)info->st_size,
		.modified_ns = (int64_t)((uint64_t)info->st_mtim.tv_sec * 1000000000 +
					 (uint64_t)info->st_mtim.tv_nsec),
	};
}

bool file_status(const char *path, struct file_status *status, bool *missing, struct error *error)
{
	struct stat info;
	bool found = stat(path, &info) == 0;
	if (missing)
		*missing = !found && (errno == ENOENT || errno == ENOTDIR || errno == ELOOP);
	if (!found)
		return fail_system(error, NO_OFFSET, "cannot open");
	*status = status_from(&info);
	return true;
}

bool file_is_readable(const char *path, enum file_type type)
{
	struct stat info;
	return stat(path, &info) == 0 && status_from(&info).type == type && access(path, R_OK) == 0;
}

bool file_exists(const char *path)
{
	struct stat info;
	return lstat(path, &info) == 0;
}

static bool open_with(const char *path, int flags, struct file *file, struct error *error)
{
	struct file opened = {true, open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | flags), {0}};
	if (opened.descriptor < 0)
		return fail_system(error, NO_OFFSET, "cannot open");
	if (!file_examine(&opened, &opened.status, error)) {
		file_close(&opened);
		return false;
	}
	*file = opened;
	return true;
}

bool file_open(const char *path, struct file *file, struct error *error)
{
	return open_with(path, 0, file, error);
}

bool file_open_regular(const char *path, struct file *file, struct error *error)
{
	if (!open_with(path, O_NONBLOCK, file, error))
		return false;
	if (file->status.type == FILE_REGULAR)
		return true;
	file_close(file);
	return fail(error, ERROR_IO, NO_OFFSET, "not a regular file");
}

struct file file_standard_input(void)
{
	return (struct file){.descriptor = STDIN_FILENO, .status.type = FILE_OTHER};
}

void file_close(struct file *file)
{
	if (file->is_open)
		close(file->descriptor);
	file->is_open = false;
}

bool file_examine(const struct file *file, struct file_status *status, struct error *error)
{
	struct stat info;
	if (fstat(file->descriptor, &info) != 0)
		return fail_system(error, NO_OFFSET, "cannot examine");
	*status = status_from(&info);
	return true;
}

bool file_read_at(const struct file *file, uint64_t offset, void *into, size_t capacity,
		  size_t *got)
{
	ssize_t count;
	do
		count = pread(file->descriptor, into, capacity, (off_t)offset);
	while (count < 0 && errno == EINTR);
	*got = (size_t)MAX(count, 0);
	return count >= 0;
}

bool file_pull(void *file, void *into, size_t capacity, size_t *got, struct error *error)
{
	ssize_t count;
	do
		count = read(((struct file *)file)->descriptor, into, capacity);
	while (count < 0 && errno == EINTR);
	if (count < 0)
		return fail_system(error, NO_OFFSET, "cannot read");
	*got = (size_t)count;
	return true;
}

void file_expect_hops(const struct file *file, bool hopping)
{
	posix_fadvise(file->descriptor, 0, 0, hopping ? POSIX_FADV_RANDOM : POSIX_FADV_NORMAL);
}

void file_widen_pipe(const struct file *file)
{
	fcntl(file->descriptor, F_SETPIPE_SZ, (int)MIB);
}

bool file_seek(const struct file *file, uint64_t offset)
{
	return lseek(file->descriptor, (off_t)offset, SEEK_SET) >= 0;
}

bool descriptor_write(int descriptor, struct bytes bytes)
{
	while (bytes.size) {
		ssize_t written = write(descriptor, bytes.data, bytes.size);
		if (written < 0 && errno != EINTR)
			return false;
		bytes = bytes_from(bytes, written > 0 ? (size_t)written : 0);
	}
	return true;
}

static enum file_type type_of_entry(DIR *directory, const struct dirent *entry)
{
	struct stat info;
	switch (entry->d_type) {
	case DT_REG:
		return FILE_REGULAR;
	case DT_DIR:
		return FILE_DIRECTORY;
	case DT_LNK:
		return FILE_LINK;
	case DT_UNKNOWN:
		// What cannot be examined passes as a file, so that opening it reports why.
		return fstatat(dirfd(directory), entry->d_name, &info, AT_SYMLINK_NOFOLLOW) == 0
			       ? status_from(&info).type
			       : FILE_REGULAR;
	default:
		return FILE_OTHER;
	}
}

static bool read_entries(DIR *directory, directory_listing *listing, struct error *error)
{
	for (;;) {
		errno = 0;
		const struct dirent *entry = readdir(directory);
		if (!entry)
			return !errno || fail_system(error, NO_OFFSET, "cannot list");
		if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
			continue;
		struct directory_entry listed = {string_from(bytes_of(entry->d_name)),
						 type_of_entry(directory, entry)};
		if (!listed.name || !vector_add(listing, listed)) {
			free(listed.name);
			return fail_memory(error);
		}
	}
}

bool directory_read(const char *path, directory_listing *listing, struct error *error)
{
	DIR *directory = opendir(path);
	if (!directory)
		return fail_system(error, NO_OFFSET, "cannot list");
	bool listed = read_entries(directory, listing, error);
	closedir(directory);
	return listed;
}

bool directory_make(const char *path)
{
	struct stat info;
	return mkdir(path, 0777) == 0 || (stat(path, &info) == 0 && S_ISDIR(info.st_mode));
}
