#include "base/temporary.h"

#include "base/system_file.h"

#define TEMPLATE "fatscope-XXXXXX"

bool fail_temporary(struct error *error)
{
	return fail_system(error, NO_OFFSET,
			   "cannot write a temporary file in %s (" TEMPORARY_VARIABLE
			   " chooses the folder)",
			   temporary_directory());
}

bool temporary_file_open(struct file *file, struct error *error)
{
	AUTO_FREE char *path = path_join(temporary_directory(), TEMPLATE);
	if (!path)
		return fail_memory(error);
	return file_make_temporary(path, file) || fail_temporary(error);
}

bool scratch_create(char **path, struct error *error)
{
	AUTO_FREE char *made = path_join(temporary_directory(), TEMPLATE);
	if (!made)
		return fail_memory(error);
	if (!directory_make_temporary(made))
		return fail_system(error, NO_OFFSET, "cannot make a temporary folder in %s",
				   temporary_directory());
	*path = made;
	made = NULL;
	return true;
}

void scratch_remove(char **path)
{
	if (*path)
		directory_remove(*path);
	free(*path);
	*path = NULL;
}
