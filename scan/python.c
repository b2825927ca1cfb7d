#include "scan/python.h"

#include "base/process.h"
#include "base/text.h"

EMBED_TEXT(python_imports_script, "scan/python_imports.py");

static struct bytes last_line(struct bytes text)
{
	struct bytes line = LITERAL("");
	for (text = text_trim(text); text.size;)
		line = bytes_split(&text, '\n');
	return line;
}

static char *find_interpreter(const char *name)
{
	struct file_status status;
	struct error ignored;
	bool is_folder =
		file_status(name, &status, NULL, &ignored) && status.type == FILE_DIRECTORY;
	if (is_folder && !SYSTEM_IS_WINDOWS)
		return path_join(name, "bin/python");
	if (is_folder) {
		// A venv has the first, and conda and an installed Python the second.
		char *in_venv = program_in(name, "Scripts/python");
		return in_venv ? in_venv : path_join(name, "python.exe");
	}
	if (!strchr(name, '/'))
		return program_on_path(name);
	return string_printf("%s%s", name, file_exists(name) ? "" : PROGRAM_SUFFIX);
}

bool python_list_imports(const char *interpreter, struct python_imports *imports,
			 struct error *error)
{
	AUTO_FREE char *program = find_interpreter(interpreter);
	AUTO_BUFFER complaints = {0};
	int status = 0;
	if (!program)
		return fail(error, ERROR_IO, NO_OFFSET, "there is no such program on PATH");
	const char *const arguments[] = {program, "-E", "-S", "-B", "-c", python_imports_script,
					 NULL};
	if (!process_run(arguments, NULL, &imports->text, &complaints, &status, error))
		return false;
	struct bytes complaint = last_line(buffer_view(&complaints));
	if (status)
		return fail(error, ERROR_IO, NO_OFFSET,
			    "it could not list its packages (status %d; Python 3.6 or newer is "
			    "needed): %.*s",
			    status, (int)MIN(complaint.size, 200), complaint.data);

	struct bytes rest = buffer_view(&imports->text);
	if (rest.size && rest.data[rest.size - 1])
		return fail(error, ERROR_IO, NO_OFFSET, "it does not answer as Python would");
	while (rest.size) {
		struct python_import import;
		import.name = (const char *)bytes_split(&rest, '\0').data;
		import.path = (const char *)bytes_split(&rest, '\0').data;
		import.winner = (const char *)bytes_split(&rest, '\0').data;
		import.winner = *import.winner ? import.winner : NULL;
		if (!vector_add(&imports->all, import))
			return fail_memory(error);
	}
	return true;
}

void python_imports_release(struct python_imports *imports)
{
	free(imports->all.items);
	buffer_release(&imports->text);
}

void python_list_paths(const struct python_imports *imports, word_list *paths)
{
	vector_each (import, &imports->all)
		if (!import->winner && !text_ends_with(import->path, ".py") &&
		    !text_ends_with(import->path, ".pyc"))
			vector_add(paths, import->path);
}
