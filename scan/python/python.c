#include "scan/python/python.h"

#include "base/process.h"
#include "base/reader.h"
#include "base/text.h"

EMBED_TEXT(python_imports_script, "scan/python/python_imports.py");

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
	if (file_exists(name))
		return string_from(bytes_of(name));
	return string_printf("%s" PROGRAM_SUFFIX, name);
}

// A shim, as pyenv's, is a shell script under an interpreter's name. Any other script is the
// user's.
static bool is_users_script(const char *program)
{
	AUTO_FILE file = {0};
	struct error ignored;
	if (!file_open_regular(program, &file, &ignored))
		return false;
	struct source source = file_source(&file);
	AUTO_READER input = reader_of_source(&source);
	struct bytes line = bytes_until(reader_peek(&input, 256, 0), '\n');
	const char *name = path_base_name(program);
	bool is_named_so = (text_starts_with(name, "python") || text_starts_with(name, "pypy")) &&
			   !text_matches("*.[a-z]*", name);
	return bytes_take(&line, "#!") &&
	       (!is_named_so || bytes_find(line, LITERAL("python")) != NOT_FOUND);
}

static void take_record(struct python_imports *imports, const char *const fields[static 4])
{
	static const char *const remarks[] = {[REMARK_UNCLEAR_LINE] = "unclear",
					      [REMARK_UNCLEAR_MODULE] = "unclear-module",
					      [REMARK_UNREADABLE_FOLDER] = "unreadable"};
	const char *kind = fields[0];
	if (text_equal(kind, "python")) {
		imports->executable = fields[1];
		imports->base_prefix = fields[2];
	} else if (text_equal(kind, "import")) {
		vector_add(&imports->all, (struct python_import){fields[1], fields[2],
								 *fields[3] ? fields[3] : NULL});
	} else if (text_equal(kind, "folder")) {
		vector_add(&imports->folders, fields[1]);
	} else if (text_equal(kind, "suffix")) {
		vector_add(&imports->suffixes, fields[1]);
	}
	for (enum remark_kind remark = 0; remark < COUNT_OF(remarks); remark++)
		if (text_equal(kind, remarks[remark]))
			vector_add(&imports->remarks,
				   (struct remark){remark, fields[1], fields[2]});
}

bool python_list_imports(const char *interpreter, struct python_imports *imports,
			 struct error *error)
{
	AUTO_FREE char *program = find_interpreter(interpreter);
	AUTO_BUFFER complaints = {0};
	int status = 0;
	if (!program)
		return fail(error, ERROR_IO, NO_OFFSET, "there is no such program on PATH");
	if (is_users_script(program))
		return fail_usage(error, "it is a script, and was not run; --python takes the "
					 "interpreter that runs it, such as .venv/bin/python");
	const char *const arguments[] = {program, "-E", "-S", "-B", "-c", python_imports_script,
					 NULL};
	if (!process_run(arguments, NULL, &imports->text, &complaints, &status, error))
		return false;
	struct bytes complaint = last_line(buffer_view(&complaints));
	if (status)
		return fail(error, ERROR_IO, NO_OFFSET,
			    "it could not list its packages (status %d%s): %.*s", status,
			    bytes_starts_with(complaint, LITERAL("SyntaxError"))
				    ? "; Python 3.6 or newer is needed"
				    : "",
			    (int)MIN(complaint.size, 200), complaint.data);

	struct bytes rest = buffer_view(&imports->text);
	while (rest.size && !rest.data[rest.size - 1]) {
		const char *fields[4];
		array_each (field, fields)
			*field = (const char *)bytes_split(&rest, '\0').data;
		take_record(imports, fields);
	}
	return (imports->executable && !rest.size) ||
	       fail(error, ERROR_IO, NO_OFFSET, "it does not answer as Python would");
}

void python_imports_release(struct python_imports *imports)
{
	free(imports->all.items);
	free(imports->folders.items);
	free(imports->suffixes.items);
	free(imports->remarks.items);
	buffer_release(&imports->text);
}

static bool has_earlier_suffix(const struct python_imports *imports, const char *path,
			       const char *const *own)
{
	for (const char *const *suffix = imports->suffixes.items; suffix < own; suffix++) {
		AUTO_FREE char *other =
			string_printf("%.*s%s", (int)(strlen(path) - strlen(*own)), path, *suffix);
		if (other && file_exists(other))
			return true;
	}
	return false;
}

bool python_rejects_module(const struct python_imports *imports, const char *path)
{
	static const char *const tagged[] = {".cpython-*.so", ".pypy*.so", ".cp3*.pyd"};
	const char *suffix = strchr(path_base_name(path), '.');
	vector_each (own, &imports->suffixes)
		if (!suffix || text_equal(suffix, *own))
			return suffix && has_earlier_suffix(imports, path, own);
	array_each (glob, tagged)
		if (suffix && text_matches(*glob, suffix))
			return true;
	return false;
}

bool python_is_source_name(const char *name)
{
	static const char *const endings[] = {".py", ".pyc", ".pyi", ".h", ".hpp", ".cuh"};
	array_each (ending, endings)
		if (text_ends_with(name, *ending))
			return true;
	return false;
}

void python_list_paths(const struct python_imports *imports, word_list *paths)
{
	vector_each (import, &imports->all)
		if (!import->winner && !python_is_source_name(import->path))
			vector_add(paths, import->path);
}

bool is_package_cache(struct bytes name)
{
	return bytes_equal(name, LITERAL(".cache")) || bytes_equal(name, LITERAL("pkgs")) ||
	       bytes_starts_with(name, LITERAL("archive-v"));
}

size_t site_folder_length(const char *path)
{
	size_t length = 0;
	for (struct bytes rest = bytes_of(path); rest.size;) {
		struct bytes folder = bytes_split(&rest, '/');
		if (rest.size && (bytes_equal(folder, LITERAL("site-packages")) ||
				  bytes_equal(folder, LITERAL("dist-packages")) ||
				  bytes_equal(folder, LITERAL("platlib")) ||
				  bytes_equal(folder, LITERAL("purelib"))))
			length = (size_t)((const char *)rest.data - path) - 1;
	}
	return length;
}
