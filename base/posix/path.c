#include <limits.h>
#include <unistd.h>

#include "base/file.h"

size_t path_root_length(const char *path)
{
	return path[0] == '/';
}

bool path_is_remote(const char *path UNUSED)
{
	return false;
}

void path_normalise(char *path UNUSED) // NOLINT(readability-non-const-parameter)
{
}

void file_name_make_ordinary(struct buffer *name UNUSED)
{
}

char *path_absolute(const char *path)
{
	char here[PATH_MAX];
	return path_join(path[0] != '/' && getcwd(here, sizeof(here)) ? here : "", path);
}

char *path_resolved(const char *path)
{
	char resolved[PATH_MAX];
	return realpath(path, resolved) ? string_from(bytes_of(resolved)) : path_absolute(path);
}

char *path_link_target(const char *path)
{
	char target[PATH_MAX];
	ssize_t length = readlink(path, target, sizeof(target));
	return length > 0 ? memory_string(target, (size_t)length) : NULL;
}
