#include "cmd/shell/destination.h"

#include "base/new_file.h"
#include "base/reader.h"

static bool may_replace(const char *path, bool force, bool (*is_ours)(struct bytes head),
			const char *kind, struct error *error)
{
	AUTO_FILE file = {0};
	if (!file_exists(path))
		return true;
	if (!file_open_regular(path, &file, error))
		return false;
	struct source source = file_source(&file);
	AUTO_READER old = reader_of_source(&source);
	return force || !source.size || is_ours(reader_peek(&old, KIB, 0)) ||
	       fail(error, ERROR_IO, NO_OFFSET, "it exists and is not a %s; --force replaces it",
		    kind);
}

bool destination_is_output(const struct destination *destination)
{
	return text_equal(destination->path, "-") || text_equal(destination->path, "/dev/stdout");
}

bool destination_check(struct session *session, const struct destination *destination,
		       bool (*is_ours)(struct bytes head), const char *kind)
{
	struct error error;
	if (!destination->path || !*destination->path)
		session_misuse(session, "say where to write the %s, with -o FILE", kind);
	else if (destination_is_output(destination) ||
		 may_replace(destination->path, destination->force, is_ours, kind, &error))
		return true;
	else
		session_fail(session, "%s: %s", destination->path, error.message);
	return false;
}

bool destination_write(struct session *session, const struct destination *destination,
		       const model_list *inputs, struct bytes contents)
{
	const char *path = destination->path;
	struct error error;
	if (destination_is_output(destination)) {
		output_raw(&session->screen.out, contents);
		return true;
	}
	vector_each (model, inputs)
		if (inputs_find_any(*model, &(word_list){&path, 1, 1})) {
			session_fail(session, "%s: it is one of the inputs, and was left as it is",
				     path);
			return false;
		}
	AUTO_FREE char *target = path_link_end(path);
	if (target && new_file_write(target, contents, NEW_FILE_REPLACE | NEW_FILE_DURABLE, &error))
		return true;
	session_fail(session, "%s: %s", path,
		     target ? error.message : "its links go round in a circle");
	return false;
}
