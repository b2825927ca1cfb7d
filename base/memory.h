// Allocation, scope guards and growable arrays.
//
// A failed allocation is also noted in the watch of the job that made it. Code that builds text or
// lists may therefore drop what it cannot store: the job's owner looks at the watch before it gives
// an answer, and never gives one that rests on a partial result.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "base/system.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
// Of up to seven comparisons, the first that is not 0. Those after it are not made.
#define IN_TURN(...) FIRST_OF_SEVEN(__VA_ARGS__, 0, 0, 0, 0, 0, 0)
#define FIRST_OF_SEVEN(a, b, c, d, e, f, g, ...) OR(a, OR(b, OR(c, OR(d, OR(e, OR(f, g))))))
#define OR(a, b) ((a) ?: (b))

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

#define UNUSED __attribute__((unused))

// Runs `release(&variable)` when the variable goes out of scope.
#define AUTO(release) __attribute__((cleanup(release)))
#define AUTO_FREE AUTO(memory_free_variable)

// Zeroed; NULL on failure. A count of zero gives a valid pointer.
void *memory_array(size_t count, size_t size);
char *memory_string(const char *text, size_t length);
// One for each job, such as a command. Jobs on other threads, and later ones, are not affected.
struct memory_watch {
	atomic_bool ran_out;
};

// This thread reports to `watch` from now on, as do its parallel_for loops. Returns the one before.
struct memory_watch *memory_watch_use(struct memory_watch *watch);
struct memory_watch *memory_watch_current(void);
// These concern the current watch, and do nothing without one.
void memory_note_failure(void);
bool memory_ran_out(void);

// Returns storage for at least `needed` items. On failure, returns `items` and leaves *capacity.
void *memory_grow(void *items, size_t *capacity, size_t needed, size_t size);

// Zero pages that cost nothing until they are written. Not on Windows, which would charge them.
void *memory_map_sparse(size_t size);
void memory_unmap(void *pages, size_t size);
// A hint that the range will be written from its start, and is better had in few page faults.
void memory_prefer_large_pages(void *start, size_t size);

static inline void memory_free_variable(void *variable)
{
	void *pointer;
	memcpy(&pointer, variable, sizeof(pointer));
	free(pointer);
}

// A zeroed vector is empty. AUTO_FREE releases one, since `items` comes first.
#define VECTOR(type)                                                                               \
	struct {                                                                                   \
		__typeof__(type) *items;                                                           \
		size_t count, capacity;                                                            \
	}

// Appends a value; false when memory ran out.
#define vector_add(vector, ...)                                                                    \
	__extension__({                                                                            \
		__typeof__(vector) grown_ = (vector);                                              \
		if (grown_->count == grown_->capacity)                                             \
			grown_->items = memory_grow(grown_->items, &grown_->capacity,              \
						    grown_->count + 1, sizeof(*grown_->items));    \
		bool fits_ = grown_->items && grown_->count < grown_->capacity;                    \
		if (fits_) {                                                                       \
			grown_->items[grown_->count] = (__VA_ARGS__);                              \
			grown_->count++;                                                           \
		}                                                                                  \
		fits_;                                                                             \
	})

#define vector_last(vector) (&(vector)->items[(vector)->count - 1])

#define vector_each(item, vector)                                                                  \
	for (__typeof__(*(vector)->items) *item = (vector)->items;                                 \
	     (item) && (item) < (vector)->items + (vector)->count; (item)++)

#define array_each(item, array)                                                                    \
	for (__typeof__((array)[0]) *item = (array); (item) < (array) + COUNT_OF(array); (item)++)

#define vector_sort(vector, compare)                                                               \
	memory_sort((vector)->items, (vector)->count, sizeof(*(vector)->items), compare)

static inline void memory_sort(void *items, size_t count, size_t size,
			       int (*compare)(const void *, const void *))
{
	if (items && count > 1)
		qsort(items, count, size, compare);
}

// Strings that the list owns.
typedef VECTOR(char *) string_list;

// Takes ownership of `text`, even on failure. NULL is taken as a failed allocation.
bool string_list_take(string_list *list, char *text);
void string_list_release(string_list *list);

// Strings that outlive the list.
typedef VECTOR(const char *) word_list;
typedef VECTOR(size_t) index_list;

int index_compare(const void *a, const void *b);
