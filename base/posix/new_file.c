#include "base/new_file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/system_file.h"
#include "base/temporary.h"

static bool publish(const char *draft, const char *path, unsigned flags)
{
	if (flags & NEW_FILE_REPLACE)
		return rename(draft, path) == 0;
	if (link(draft, path) == 0) {
		unlink(draft);
		return true;
	}
	if (errno == EEXIST || file_exists(path)) {
		errno = EEXIST;
		return false;
	}
	return rename(draft, path) == 0; // some file systems have no hard links
}

bool file_publish(const char *draft, const char *path, struct bytes contents, unsigned flags,
		  struct error *error)
{
	int descriptor = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (descriptor < 0)
		return fail_system(error, NO_OFFSET, "cannot create");
	bool written = descriptor_write(descriptor, contents) &&
		       (!(flags & NEW_FILE_DURABLE) || fsync(descriptor) == 0);
	if (!written)
		error_set_system(error, NO_OFFSET, "cannot write");
	if (close(descriptor) != 0 && written)
		written = fail_system(error, NO_OFFSET, "cannot write");
	if (written && !publish(draft, path, flags))
		written = fail_system(error, NO_OFFSET, "cannot create");
	if (!written)
		unlink(draft);
	return written;
}

void file_size_limit_as_error(void)
{
	signal(SIGXFSZ, SIG_IGN);
}

unsigned long own_process_number(void)
{
	return (unsigned long)getpid();
}

const char *temporary_directory(void)
{
	const char *directory = getenv(TEMPORARY_VARIABLE);
	return directory && *directory ? directory : "/tmp";
}

bool file_make_temporary(char *path, struct file *file)
{
	int descriptor = mkostemp(path, O_CLOEXEC);
	if (descriptor < 0)
		return false;
	unlink(path);
	*file = (struct file){.is_open = true, .descriptor = descriptor};
	return true;
}

bool directory_make_temporary(char *path)
{
	return mkdtemp(path);
}

void directory_remove(const char *path)
{
	DIR *folder = opendir(path);
	for (const struct dirent *file; folder && (file = readdir(folder));)
		unlinkat(dirfd(folder), file->d_name, 0);
	if (folder)
		closedir(folder);
	rmdir(path);
}
