// Values by key. A map is also a vector of its values, in the order in which their keys came.
#pragma once

#include "base/names.h"

// A zeroed map is empty. Adding to one may move its values.
#define MAP(type)                                                                                  \
	struct {                                                                                   \
		__typeof__(type) *items;                                                           \
		size_t count, capacity;                                                            \
		struct names keys;                                                                 \
	}

#define AUTO_MAP AUTO(map_release)

// A pointer as a key.
#define ADDRESS(pointer) BYTES_IN((uintptr_t){(uintptr_t)(pointer)})

// The key's value, or NULL.
#define map_find(map, key)                                                                         \
	__extension__({                                                                            \
		const struct name *found_ = names_find(&(map)->keys, key);                         \
		map_value(map, found_ ? found_->number : SIZE_MAX);                                \
	})

// The key's value; NULL when memory ran out. The last argument is evaluated only for a new key,
// whose value it becomes.
#define map_at(map, key, ...)                                                                      \
	__extension__({                                                                            \
		size_t at_ = names_number(&(map)->keys, key);                                      \
		if (at_ == (map)->count)                                                           \
			vector_add(map, __VA_ARGS__);                                              \
		map_value(map, at_);                                                               \
	})

#define map_value(map, index)                                                                      \
	((map)->items && (index) < (map)->count ? (map)->items + (index) : NULL)
#define map_key(map, value) ((map)->keys.all.items[(value) - (map)->items])

// What the values own is the caller's to release.
static inline void map_release(void *map)
{
	MAP(char) any;
	memcpy(&any, map, sizeof(any));
	free(any.items);
	names_release(&any.keys);
	memset(map, 0, sizeof(any));
}
