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
		       struct bytes contents)
{
	struct error error;
	if (destination_is_output(destination)) {
		output_raw(&session->screen.out, contents);
	} else if (!new_file_write(destination->path, contents, NEW_FILE_REPLACE | NEW_FILE_DURABLE,
				   &error)) {
		session_fail(session, "%s: %s", destination->path, error.message);
		return false;
	}
	return true;
}
