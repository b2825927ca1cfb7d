#include "base/memory.h"

#include <stdint.h>

static _Thread_local struct memory_watch *current;

struct memory_watch *memory_watch_use(struct memory_watch *watch)
{
	struct memory_watch *before = current;
	current = watch;
	return before;
}

struct memory_watch *memory_watch_current(void)
{
	return current;
}

void memory_note_failure(void)
{
	if (current)
		current->ran_out = true;
}

bool memory_ran_out(void)
{
	return current && current->ran_out;
}

static void *noted(void *allocation)
{
	if (!allocation)
		memory_note_failure();
	return allocation;
}

void *memory_array(size_t count, size_t size)
{
	return noted(calloc(count ? count : 1, size));
}

char *memory_string(const char *text, size_t length)
{
	char *copy = memory_array(length + 1, 1);
	if (copy && length)
		memcpy(copy, text, length);
	return copy;
}

void *memory_grow(void *items, size_t *capacity, size_t needed, size_t size)
{
	// After one failure there will be no answer, and millions more would take seconds.
	if (needed <= *capacity || memory_ran_out())
		return items;
	size_t wanted = MAX(needed, *capacity + *capacity / 2 + 4);
	void *grown = noted(wanted <= SIZE_MAX / 2 / size ? realloc(items, wanted * size) : NULL);
	if (!grown)
		return items;
	*capacity = wanted;
	return grown;
}

bool string_list_take(string_list *list, char *text)
{
	if (text && vector_add(list, text))
		return true;
	free(text);
	return false;
}

void string_list_release(string_list *list)
{
	vector_each (text, list)
		free(*text);
	free(list->items);
	*list = (string_list){0};
}

int index_compare(const void *a, const void *b)
{
	return COMPARE(*(const size_t *)a, *(const size_t *)b);
}
