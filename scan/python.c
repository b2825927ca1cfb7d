#include "scan/python.h"

#include "base/process.h"
#include "base/text.h"

__asm__(".pushsection .rodata\n"
	"python_imports_script: .incbin \"scan/python_imports.py\"\n"
	".byte 0\n"
	".popsection");
extern const char python_imports_script[] __attribute__((visibility("hidden")));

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
	if (file_status(name, &status, NULL, &ignored) && status.type == FILE_DIRECTORY)
		return path_join(name, "bin/python");
	return strchr(name, '/') ? string_from(bytes_of(name)) : program_on_path(name);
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
