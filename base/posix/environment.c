#include "base/environment.h"
#include "base/file.h"

#include <dlfcn.h>
#include <link.h>
#include <signal.h>

const char *const *program_begin(int *count UNUSED,
				 char *given[]) // NOLINT(readability-non-const-*)
{
	// libarchive calls mktime() for each zip member. Without TZ, each call examines this file.
	setenv("TZ", ":/etc/localtime", false);
	// Ignored, as a parent may leave it, it would lose the statuses of our children.
	signal(SIGCHLD, SIG_DFL);
	return (const char *const *)given;
}

const char *argument_as_path(const char *argument)
{
	return argument;
}

void operand_expand(const char *operand, string_list *paths)
{
	string_list_take(paths, string_from(bytes_of(operand)));
}

char *environment_path(const char *name)
{
	const char *value = getenv(name);
	return value && *value ? string_from(bytes_of(value)) : NULL;
}

void environment_set(const char *name, const char *value)
{
	if (value ? setenv(name, value, true) : unsetenv(name))
		memory_note_failure();
}

char *own_program_path(void)
{
	return path_resolved("/proc/self/exe");
}

void system_library_folders(string_list *folders UNUSED)
{
}

void *library_load(const char *name, struct error *error)
{
	void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
	if (!library)
		error_set(error, ERROR_IO, NO_OFFSET, "%s", dlerror());
	return library;
}

void *library_symbol(void *library, const char *name)
{
	return dlsym(library, name);
}

char *library_path(void *library)
{
	struct link_map *loaded = NULL;
	if (dlinfo(library, RTLD_DI_LINKMAP, &loaded) != 0)
		return NULL;
	return string_from(bytes_of(loaded->l_name));
}
