#include "base/environment.h"

#include <errno.h>

#include "base/windows/win32.h"

// The C library's parser of command lines, which no header declares.
int __wgetmainargs(int *count, wchar_t ***arguments, wchar_t ***variables, int expands_wildcards,
		   int *new_mode);

static string_list lasting; // the arguments, and the paths that were made of them

const char *const *program_begin(int *count, char *given[])
{
	wchar_t **wide = NULL;
	wchar_t **variables = NULL;
	(void)given; // in a code page that holds only some scripts
	// Neither a crash nor a drive without a disk may wait for a click.
	SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
	console_prepare();
	if (__wgetmainargs(count, &wide, &variables, false, &(int){0}) != 0)
		return NULL;
	static char **arguments;
	arguments = memory_array((size_t)*count + 1, sizeof(*arguments));
	for (int i = 0; arguments && i < *count; i++)
		if (!(arguments[i] = narrow_from(wide[i])))
			return NULL;
	if (!arguments || !*count)
		return NULL;
	// A copy that is named cuobjdump.exe is that command.
	path_normalise(arguments[0]);
	char *suffix = strrchr(arguments[0], '.');
	if (suffix && _stricmp(suffix, PROGRAM_SUFFIX) == 0)
		*suffix = '\0';
	return (const char *const *)arguments;
}

const char *argument_as_path(const char *argument)
{
	if (!string_list_take(&lasting, string_from(bytes_of(argument))))
		return argument;
	path_normalise(*vector_last(&lasting));
	return *vector_last(&lasting);
}

char *environment_path(const char *name)
{
	AUTO_FREE wchar_t *wide = wide_from(bytes_of(name));
	DWORD size = wide ? GetEnvironmentVariableW(wide, NULL, 0) : 0;
	AUTO_FREE wchar_t *value = size > 1 ? memory_array(size, sizeof(*value)) : NULL;
	return value && GetEnvironmentVariableW(wide, value, size) ? path_from_wide(value) : NULL;
}

void environment_set(const char *name, const char *value)
{
	AUTO_FREE wchar_t *wide_name = wide_from(bytes_of(name));
	AUTO_FREE wchar_t *wide_value = value ? wide_from(bytes_of(value)) : NULL;
	if (wide_name)
		SetEnvironmentVariableW(wide_name, wide_value);
}

char *own_program_path(void)
{
	return path_of_module(NULL);
}

void system_library_folders(string_list *folders)
{
	wchar_t path[MAX_PATH];
	if (GetSystemDirectoryW(path, MAX_PATH) - 1 < MAX_PATH - 1)
		string_list_take(folders, path_from_wide(path));
	if (GetWindowsDirectoryW(path, MAX_PATH) - 1 < MAX_PATH - 1)
		string_list_take(folders, path_from_wide(path));
}

void *library_load(const char *name, struct error *error)
{
	AUTO_FREE wchar_t *wide = wide_from(bytes_of(name));
	HMODULE library = wide ? LoadLibraryExW(wide, NULL, LOAD_LIBRARY_SEARCH_SYSTEM32) : NULL;
	if (!library && !failed_in_windows())
		error_set(error, ERROR_IO, NO_OFFSET, "%s, in System32: %s", name,
			  system_error_text(errno).text);
	return library;
}

void *library_symbol(void *library, const char *name)
{
	return (void *)GetProcAddress(library, name);
}

char *path_of_module(HMODULE module)
{
	AUTO_FREE wchar_t *path = memory_array(LONGEST_WIDE, sizeof(*path));
	return path && GetModuleFileNameW(module, path, LONGEST_WIDE) ? path_from_wide(path) : NULL;
}

char *library_path(void *library)
{
	return path_of_module(library);
}
