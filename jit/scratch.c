#include "jit/scratch.h"

#include <dirent.h>
#include <unistd.h>

#include "base/spool.h"

bool scratch_create(struct scratch *scratch, struct error *error)
{
	AUTO_FREE char *path = path_join(temporary_directory(), "fatscope-XXXXXX");
	if (!path)
		return fail_memory(error);
	if (!mkdtemp(path))
		return fail_system(error, NO_OFFSET, "cannot make a temporary folder in %s",
				   temporary_directory());
	scratch->path = path;
	path = NULL;
	return true;
}

void scratch_remove(struct scratch *scratch)
{
	if (!scratch->path)
		return;
	DIR *folder = opendir(scratch->path);
	for (const struct dirent *file; folder && (file = readdir(folder));)
		unlinkat(dirfd(folder), file->d_name, 0);
	if (folder)
		closedir(folder);
	rmdir(scratch->path);
	free(scratch->path);
	scratch->path = NULL;
}
