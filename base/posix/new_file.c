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

#define OWN_FILES "/proc/self/fd"

static int open_draft(struct draft *draft, mode_t mode)
{
	AUTO_FREE char *folder =
		draft->flags & NEW_FILE_LARGE ? path_beside(draft->name, ".") : NULL;
	int descriptor = folder && access(OWN_FILES, X_OK) == 0
				 ? open(folder, O_RDWR | O_TMPFILE | O_CLOEXEC, mode)
				 : -1;
	if (descriptor >= 0)
		return descriptor;
	descriptor = open(draft->name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	draft->has_name = descriptor >= 0;
	return descriptor;
}

bool draft_create(struct draft *draft, struct error *error)
{
	struct stat old;
	bool replaces = (draft->flags & NEW_FILE_REPLACE) && lstat(draft->path, &old) == 0 &&
			S_ISREG(old.st_mode);
	// Renaming asks only the folder's leave.
	if (replaces && (!(old.st_mode & 0222) || access(draft->path, W_OK) != 0))
		return fail(error, ERROR_IO, NO_OFFSET, "it is write-protected");
	int descriptor = open_draft(draft, replaces ? 0600 : 0666);
	if (descriptor < 0)
		return fail_system(error, NO_OFFSET, "cannot create");
	draft->file = (struct file){.is_open = true, .descriptor = descriptor};
	if (replaces)
		take_over_rights(descriptor, &old);
	return true;
}

bool draft_publish(struct draft *draft, struct error *error)
{
	char own[sizeof(OWN_FILES) + 16];
	snprintf(own, sizeof(own), OWN_FILES "/%d", draft->file.descriptor);
	if ((draft->flags & NEW_FILE_DURABLE) && fsync(draft->file.descriptor) != 0)
		return fail_system(error, NO_OFFSET, "cannot write");
	if (!draft->has_name &&
	    linkat(AT_FDCWD, own, AT_FDCWD, draft->name, AT_SYMLINK_FOLLOW) != 0)
		return fail_system(error, NO_OFFSET, "cannot create");
	draft->has_name = true;
	draft->file.is_open = false;
	if (close(draft->file.descriptor) != 0)
		return fail_system(error, NO_OFFSET, "cannot write");
	if (!publish(draft->name, draft->path, draft->flags))
		return fail_system(error, NO_OFFSET, "cannot create");
	draft->has_name = false;
	return true;
}

void file_remove(const char *path)
{
	unlink(path);
}

void file_take_mode(const struct file *file, const struct file *model)
{
	struct stat status;
	if (fstat(model->descriptor, &status) == 0)
		fchmod(file->descriptor, status.st_mode & 0777);
}

bool link_copy(const char *from, const char *to, struct error *error)
{
	AUTO_FREE char *target = path_link_target(from);
	AUTO_FREE char *there = path_link_target(to);
	return (target && ((there && strcmp(target, there) == 0) || symlink(target, to) == 0)) ||
	       fail_system(error, NO_OFFSET, "cannot copy the link");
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
