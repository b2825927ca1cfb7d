#include "cmd/shell/replacing.h"

#include "base/file.h"
#include "base/reader.h"

bool may_replace(const char *path, bool force, bool (*is_ours)(struct bytes head), const char *kind,
		 struct error *error)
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
