#include "base/process.h"

#include "base/environment.h"
#include "base/reader.h"
#include "base/temporary.h"

char *program_in(const char *folder, const char *name)
{
	AUTO_FREE char *bare = folder && *folder ? path_join(folder, name) : NULL;
	if (!bare)
		return NULL;
	const char *suffix = PROGRAM_SUFFIX;
	char *path = string_printf("%s%s", bare, text_ends_with(name, suffix) ? "" : suffix);
	if (path && program_is_executable(path))
		return path;
	free(path);
	return NULL;
}

// An empty element would mean the current folder, which may be the one under inspection.
char *program_on_path(const char *name)
{
	AUTO(string_list_release) string_list folders = {0};
	char *found = NULL;
	environment_folders("PATH", &folders);
	vector_each (folder, &folders)
		found = found ? found : program_in(*folder, name);
	return found;
}

bool file_collect(struct file *file, struct buffer *into, struct error *error)
{
	AUTO_READER reader = reader_of_stream(file_pull, file);
	if (!reader_collect(&reader, UINT64_MAX, into))
		return fail_memory(error);
	if (reader_failed(&reader))
		*error = reader.error;
	return !reader_failed(&reader);
}

bool process_run(const char *const arguments[], const struct file *input, struct buffer *output,
		 struct buffer *errors, int *status, struct error *error)
{
	AUTO_FILE log = {0};
	if ((errors && !temporary_file_open(&log, error)) ||
	    !process_collect(arguments, input, errors ? &log : NULL, output, status, error))
		return false;
	if (!errors)
		return true;
	file_seek(&log, 0);
	return file_collect(&log, errors, error);
}
