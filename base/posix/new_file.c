#include "base/new_file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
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

// Only root can keep the owner. The rights of a group that is lost do not pass to ours.
static void take_over_rights(int descriptor, const struct stat *old)
{
	bool keeps_group = fchown(descriptor, old->st_uid, old->st_gid) == 0 ||
			   fchown(descriptor, (uid_t)-1, old->st_gid) == 0;
	fchmod(descriptor, old->st_mode & (keeps_group ? 0777 : 0707));
}

bool file_publish(const char *draft, const char *path, struct bytes contents, unsigned flags,
		  struct error *error)
{
	struct stat old;
	bool replaces =
		(flags & NEW_FILE_REPLACE) && lstat(path, &old) == 0 && S_ISREG(old.st_mode);
	// Renaming asks only the folder's leave.
	if (replaces && (!(old.st_mode & 0222) || access(path, W_OK) != 0))
		return fail(error, ERROR_IO, NO_OFFSET, "it is write-protected");
	int descriptor =
		open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? 0600 : 0666);
	if (descriptor < 0)
		return fail_system(error, NO_OFFSET, "cannot create");
	if (replaces)
		take_over_rights(descriptor, &old);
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
