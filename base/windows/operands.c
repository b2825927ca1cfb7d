// Windows' shells leave wildcards to the program. Only * and ? are wild, and case does not count.
#include "base/environment.h"
#include "base/windows/win32.h"

static char *upper_case(struct bytes text)
{
	AUTO_FREE wchar_t *wide = wide_from(text);
	if (!wide)
		return NULL;
	int length = (int)wcslen(wide);
	LCMapStringW(LOCALE_INVARIANT, LCMAP_UPPERCASE, wide, length, wide, length);
	return narrow_from(wide);
}

static char *glob_for(struct bytes part)
{
	AUTO_BUFFER glob = {0};
	if (bytes_equal(part, LITERAL("*.*"))) // which by custom needs no dot
		part.size = 1;
	for (size_t i = 0; i < part.size; i++) {
		buffer_add(&glob, part.data[i] == '[' ? "\\" : "");
		buffer_add_char(&glob, (char)part.data[i]);
	}
	return upper_case(buffer_view(&glob));
}

// `path` has no wildcard before `from`. What follows a colon is a member's name, and stays.
static void expand(const char *path, size_t from, string_list *paths)
{
	size_t wild = from + strcspn(path + from, "*?:");
	if (path[wild] != '*' && path[wild] != '?') {
		AUTO_FREE char *on_disk = memory_string(path, wild);
		if (on_disk && file_exists(on_disk))
			string_list_take(paths, string_from(bytes_of(path)));
		return;
	}
	size_t start = wild;
	while (start > from && path[start - 1] != '/')
		start--;
	size_t end = wild + strcspn(path + wild, "/:");
	AUTO_FREE char *folder = string_printf("%.*s.", (int)start, path);
	AUTO_FREE char *glob = glob_for(bytes_slice(bytes_of(path), start, end - start));
	AUTO(directory_listing_release) directory_listing listing = {0};
	struct error error;
	if (!folder || !glob || !file_exists(folder))
		return;
	// The scan will say why it cannot be listed.
	if (!directory_list(folder, &listing, &error))
		string_list_take(paths, string_from(bytes_of(folder)));
	vector_each (entry, &listing) {
		AUTO_FREE char *name = upper_case(bytes_of(entry->name));
		if (!name || !text_matches(glob, name) ||
		    (path[end] == '/' && entry->type == FILE_REGULAR))
			continue;
		AUTO_FREE char *next =
			string_printf("%.*s%s%s", (int)start, path, entry->name, path + end);
		if (next)
			expand(next, start + strlen(entry->name), paths);
	}
}

void operand_expand(const char *operand, string_list *paths)
{
	size_t before = paths->count;
	size_t root = path_root_length(operand);
	if (strpbrk(operand + root, "*?"))
		expand(operand, root, paths);
	if (paths->count == before)
		string_list_take(paths, string_from(bytes_of(operand)));
}
