#include "remote/requirements.h"

#include <json-c/linkhash.h>

#include "base/document.h"
#include "base/file.h"
#include "remote/url.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."
#define DEEPEST_INCLUSION 16
#define FROM_SOURCE "it is built from its source"

static const char *after_extras(const char *text)
{
	text += strspn(text, NAME_LETTERS);
	text += strspn(text, " ");
	if (*text == '[' && strchr(text, ']'))
		text = strchr(text, ']') + 1;
	return text + strspn(text, " (");
}

struct project_name requirement_project(const char *text)
{
	struct bytes name = bytes_slice(bytes_of(text), 0, strspn(text, NAME_LETTERS));
	bool is_archive = strstr(text, ".tar.") || text_ends_with(text, ".zip") ||
			  text_ends_with(text, ".whl");
	return project_name(strchr("=<>!~;", *after_extras(text)) && !is_archive &&
					    !strpbrk(text, "\r\n")
				    ? name
				    : LITERAL(""));
}

bool is_versioned_requirement(const char *text)
{
	const char *sign = after_extras(text);
	size_t length = strspn(sign, "=<>!~");
	const char *version = sign + length + strspn(sign + length, " ");
	return *requirement_project(text).text && length &&
	       !(length == 1 && *sign != '<' && *sign != '>') && is_digit(*version) &&
	       !strpbrk(text, "/\\");
}

// Takes "-r FILE", "-rFILE" or "--requirement=FILE" off the line, but for the value.
static bool take_option(struct bytes *line, const char *letter, const char *name)
{
	if (!bytes_take(line, name) && !(letter && bytes_take(line, letter)))
		return false;
	bytes_take(line, "=");
	*line = text_trim(*line);
	return true;
}

struct inclusion {
	struct uv *uv;
	struct question_for_uv *question;
	const char *path;
	struct buffer *into;
	unsigned depth;
};

static bool read_lines(struct inclusion inclusion, struct error *error);

static bool include(struct inclusion inclusion, struct bytes name, struct buffer *into,
		    struct error *error)
{
	AUTO_FREE char *own = string_from(name);
	AUTO_FREE char *path = own ? path_beside(inclusion.path, own) : NULL;
	if (!path)
		return fail_memory(error);
	if (++inclusion.depth > DEEPEST_INCLUSION)
		return fail(error, ERROR_LIMIT, NO_OFFSET,
			    "its files include each other without end");
	if (is_url(own) || path_is_remote(own) || !file_is_readable(path, FILE_REGULAR))
		return fail(error, ERROR_IO, NO_OFFSET, "it includes %.200s, which is no file here",
			    is_url(own) ? "a URL" : path);
	inclusion.path = path;
	inclusion.into = into;
	return read_lines(inclusion, error);
}

// Only what cannot make uv build anything is passed on, whatever its release.
static bool take_line(struct inclusion inclusion, const char *text, struct error *error)
{
	struct question_for_uv *question = inclusion.question;
	struct bytes line = bytes_of(text);
	if (take_option(&line, "-r", "--requirement"))
		return include(inclusion, line, inclusion.into, error);
	if (take_option(&line, "-c", "--constraint"))
		return include(inclusion, line, &question->constraints, error);
	bool is_main = take_option(&line, "-i", "--index-url");
	question->names_index |= is_main;
	bool is_place = is_main || take_option(&line, NULL, "--extra-index-url") ||
			take_option(&line, "-f", "--find-links") || text_equal(text, "--no-index");
	bool is_editable = take_option(&line, "-e", "--editable");
	struct bytes target = text_trim(bytes_until(bytes_until(line, ';'), '#'));
	bool is_wheel = bytes_find(target, LITERAL(".whl")) != NOT_FOUND && !is_editable;
	question->has_extra_index |= is_place && !is_main;
	if (is_place || is_wheel || *requirement_project(text).text)
		buffer_printf(is_place ? &question->requirements : inclusion.into, "%s\n", text);
	else if (is_editable || (*text && *text != '-'))
		unbuilt_add(&question->unbuilt, target, FROM_SOURCE);
	return true;
}

static bool read_lines(struct inclusion inclusion, struct error *error)
{
	AUTO_BUFFER text = {0};
	AUTO_BUFFER line = {0};
	if (!file_read_whole(inclusion.path, &text, error))
		return false;
	// Requirements are ASCII. This leaves out the marks and zeros of PowerShell's UTF-16.
	size_t kept = 0;
	for (size_t i = 0; i < text.size; i++)
		if (text.data[i] && text.data[i] != '\r' && (kept || text.data[i] <= '~'))
			text.data[kept++] = text.data[i];
	text.size = kept;
	indexes_note_secrets(inclusion.uv->indexes, buffer_view(&text));
	buffer_add(&text, "\n\n");
	for (struct bytes rest = buffer_view(&text); rest.size;) {
		struct bytes part = text_trim(bytes_split(&rest, '\n'));
		part = bytes_slice(part, 0,
				   bytes_u8(part, 0) == '#'
					   ? 0
					   : MIN(bytes_find(part, LITERAL(" #")),
						 bytes_find(part, LITERAL("\t#"))));
		bool goes_on = part.size && part.data[part.size - 1] == '\\';
		buffer_join(&line, " ", "%.*s", (int)(part.size - goes_on), part.data);
		if (goes_on)
			continue;
		// The hash that is checked is the index's.
		line.size =
			text_trim(bytes_slice(buffer_view(&line), 0,
					      bytes_find(buffer_view(&line), LITERAL("--hash"))))
				.size;
		if (!take_line(inclusion, buffer_text(&line), error))
			return false;
		line.size = 0;
	}
	return true;
}

static void add_link(json_object *wheel, const char *lock, struct buffer *page)
{
	const char *url = text_in(wheel, "url");
	const char *hash = text_in(field(wheel, "hashes"), "sha256");
	AUTO_FREE char *beside =
		!url && text_in(wheel, "path") ? path_beside(lock, text_in(wheel, "path")) : NULL;
	AUTO_FREE char *path = beside ? path_absolute(beside) : NULL;
	if ((url || path) && !strpbrk(url ?: path, "\"<>") && !(hash && strpbrk(hash, "\"<>")))
		buffer_printf(page, "<a href=\"%s%s%s%s\"></a>\n", url ? "" : "file:///",
			      url ?: path + (*path == '/'), hash ? "#sha256=" : "", hash ?: "");
}

// A lock has the wheels of every platform. Given them as a page of links, uv picks ours.
static void add_locked(json_object *package, const char *lock, struct question_for_uv *question)
{
	const char *version = text_in(package, "version");
	const char *marker = text_in(package, "marker");
	struct project_name name = project_name(bytes_of(text_in(package, "name") ?: ""));
	json_object *wheels = field(package, "wheels");
	json_object *archive = field(package, "archive");
	bool has_archive = text_ends_with(text_in(archive, "url") ?: text_in(archive, "path") ?: "", ".whl");
	if (!*name.text || (!length_of(wheels) && !has_archive) ||
	    (version && strpbrk(version, "\r\n")) || (marker && strpbrk(marker, "\r\n"))) {
		unbuilt_add(&question->unbuilt, bytes_of(name.text), FROM_SOURCE);
		return;
	}
	buffer_printf(&question->requirements, "%s%s%s%s%s\n", name.text, version ? "==" : "",
		      version ?: "", marker ? " ; " : "", marker ?: "");
	add_link(archive, lock, &question->page);
	for (size_t i = 0; i < length_of(wheels); i++)
		add_link(item(wheels, i), lock, &question->page);
}

static bool add_project(json_object *document, const char *path, struct question_for_uv *question,
			struct error *error)
{
	json_object *dynamic = field(field(document, "project"), "dynamic");
	json_object *sources = field(field(field(document, "tool"), "uv"), "sources");
	bool is_stated = field(document, "project");
	for (size_t i = 0; i < length_of(dynamic); i++)
		is_stated &= !strstr(text_of(item(dynamic, i)) ?: "", "dependencies");
	if (!is_stated || question->project)
		return fail(error, ERROR_UNSUPPORTED, NO_OFFSET, "%s",
			    is_stated ? "only one pyproject.toml can be given"
				      : "only building it would tell its dependencies; give a lock "
					"or a requirements file");
	if (json_object_is_type(sources, json_type_object)) {
		json_object_object_foreach(sources, name,
					   source) if (!field(item(source, 0) ?: source, "index") &&
						       !field(item(source, 0) ?: source, "url"))
			unbuilt_add(&question->unbuilt, bytes_of(name), FROM_SOURCE);
	}
	question->project = path;
	return true;
}

bool requirements_add_file(struct uv *uv, const char *path, struct question_for_uv *question,
			   struct error *error)
{
	AUTO_BUFFER text = {0};
	bool is_uvs = text_equal(path_base_name(path), "uv.lock");
	if (!is_uvs && !text_ends_with(path, ".toml"))
		return read_lines(
			(struct inclusion){uv, question, path, &question->requirements, 0}, error);
	if (!file_read_whole(path, &text, error))
		return false;
	text.size = is_uvs ? 0 : text.size;
	if (is_uvs && !uv_export(uv, path, &text, error))
		return false;
	indexes_note_secrets(uv->indexes, buffer_view(&text));
	AUTO_DOCUMENT document = toml_parse(buffer_view(&text), error);
	if (!document || !field(document, "lock-version"))
		return document && add_project(document, path, question, error);
	json_object *packages = field(document, "packages");
	buffer_add(&question->page, "<!DOCTYPE html>\n");
	for (size_t i = 0; i < length_of(packages); i++)
		add_locked(item(packages, i), path, question);
	return true;
}
