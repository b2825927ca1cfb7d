#include "scan/walk/metadata.h"

#include "base/text.h"

#define LONGEST_REQUIREMENT 200

void dependencies_read(struct bytes metadata, struct dependency **first)
{
	for (size_t count = 0; metadata.size && count < MOST_DEPENDENCIES;) {
		struct bytes line = bytes_until(bytes_split(&metadata, '\n'), '\r');
		if (!line.size) // the description follows
			break;
		if (!text_take_any_case(&line, "requires-dist:") || line.size > LONGEST_REQUIREMENT)
			continue;
		line = bytes_string_at(line, 0);
		struct bytes requirement = bytes_split(&line, ';');
		if (bytes_find(line, LITERAL("extra")) == NOT_FOUND)
			dependency_add(first, requirement, text_trim(line));
		for (; *first; first = &(*first)->next)
			count++;
	}
}

static bool is_version_file(const char *path, const struct framework *framework)
{
	if (!framework->version_file || !path_ends_with(bytes_of(path), framework->version_file))
		return false;
	struct bytes folder =
		bytes_slice(bytes_of(path), 0, strlen(path) - strlen(framework->version_file) - 1);
	words_each (companion, framework->companions)
		if (path_ends_with(folder, *companion))
			return true;
	return path_ends_with(folder, framework->package);
}

bool is_package_metadata(const char *path)
{
	words_each (ending,
		    WORDS(".dist-info/METADATA", ".dist-info/RECORD", ".dist-info/INSTALLER"))
		if (text_ends_with(path, *ending))
			return true;
	vector_each (framework, &all_frameworks)
		if (is_version_file(path, framework))
			return true;
	return false;
}

static bool names_native_file(struct bytes line)
{
	words_each (mark, WORDS(".so", ".pyd", ".dll"))
		if (bytes_find(line, bytes_of(*mark)) != NOT_FOUND)
			return true;
	return false;
}

char *metadata_digest(const char *path, struct bytes text)
{
	AUTO_BUFFER kept = {0};
	AUTO(dependencies_release) struct dependency *first = NULL;
	if (text_ends_with(path, "/METADATA")) {
		dependencies_read(text, &first);
		dependencies_encode(first, &kept);
		if (bytes_find(text, LITERAL("\nRequires-Dist: " LIBRARY_FINDER)) != NOT_FOUND)
			buffer_add(&kept, "\n" LIBRARY_FINDER);
	} else if (text_ends_with(path, "/RECORD")) {
		for (struct bytes line; text.size;)
			if (names_native_file(line = bytes_split(&text, '\n')))
				buffer_printf(&kept, "%.*s\n", (int)line.size, line.data);
	} else {
		buffer_append(&kept, bytes_slice(text, 0, 16 * KIB));
	}
	return string_from(buffer_view(&kept));
}
