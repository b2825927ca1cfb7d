#include "view/words/short_names.h"

// The end of the path that has one more part than `tail` has.
static const char *longer_tail(const char *path, const char *tail)
{
	tail -= tail > path;
	while (tail > path && !strchr("/:", tail[-1]))
		tail--;
	return tail;
}

// Lengthens the tails that several paths share. Says whether there was any to lengthen.
static bool lengthen_shared(const word_list *paths, const char **tails)
{
	AUTO(names_release) struct names seen = {0};
	AUTO(names_release) struct names shared = {0};
	bool has_grown = false;
	for (size_t i = 0; i < paths->count; i++)
		if (!names_add_new(&seen, bytes_of(tails[i])))
			names_add(&shared, bytes_of(tails[i]));
	for (size_t i = 0; i < paths->count; i++)
		if (tails[i] > paths->items[i] && names_find(&shared, bytes_of(tails[i]))) {
			tails[i] = longer_tail(paths->items[i], tails[i]);
			has_grown = true;
		}
	return has_grown;
}

void paths_shorten(word_list *paths)
{
	enum { MOST_PARTS = 16 };
	AUTO_FREE const char **tails = memory_array(paths->count, sizeof(*tails));
	if (!tails)
		return;
	for (size_t i = 0; i < paths->count; i++)
		tails[i] = longer_tail(paths->items[i], strchr(paths->items[i], '\0'));
	for (unsigned parts = 1; lengthen_shared(paths, tails); parts++)
		if (parts == MOST_PARTS)
			return;
	for (size_t i = 0; i < paths->count; i++)
		paths->items[i] = tails[i];
}
