#include "base/windows/libc.h"

#include "base/memory.h"

char *stpcpy(char *restrict into, const char *restrict text)
{
	size_t length = strlen(text);
	return (char *)memcpy(into, text, length + 1) + length;
}

int setenv(const char *name, const char *value, int replaces)
{
	return (replaces || !getenv(name)) && _putenv_s(name, value) != 0 ? -1 : 0;
}

int unsetenv(const char *name)
{
	return setenv(name, "", true);
}

typedef int comparison(const void *, const void *);

static void merge_sort(char *items, size_t count, size_t size, comparison *compare, char *spare)
{
	if (count < 2)
		return;
	char *right = items + count / 2 * size;
	char *end = items + count * size;
	size_t left_bytes = (size_t)(right - items);
	merge_sort(items, count / 2, size, compare, spare);
	merge_sort(right, count - count / 2, size, compare, spare);
	char *left = memcpy(spare, items, left_bytes);
	for (char *into = items; left < spare + left_bytes; into += size) {
		char **from = right < end && compare(left, right) > 0 ? &right : &left;
		memcpy(into, *from, size);
		*from += size;
	}
}

// Microsoft's would show rows that tie in another order, and a file could make it quadratic.
// If memory runs out, the job's watch knows, and no answer is given.
void qsort(void *items, size_t count, size_t size, comparison *compare) // NOLINT(readability-inc*)
{
	AUTO_FREE char *spare = memory_array(count / 2, size);
	if (spare)
		merge_sort(items, count, size, compare, spare);
}
