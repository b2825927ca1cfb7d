// A set of byte strings. Each is stored once and numbered from 0 in order of arrival, so equal
// names have equal pointers. base/map.h gives each a value.
#pragma once

#include "base/bytes.h"
#include "base/memory.h"

struct name {
	uint64_t hash;
	uint32_t number;
	uint32_t length;
	char text[]; // with a NUL after it
};

// A zeroed set is empty. It has no lock of its own.
struct names {
	VECTOR(struct name *) all; // by number
	struct name **slots;
	size_t slot_count;
};

// The stored name, which lives as long as the set, or NULL when memory ran out.
const struct name *names_add(struct names *names, struct bytes text);
const struct name *names_find(const struct names *names, struct bytes text);
// Adds the text, and says whether it was absent. False too when memory ran out.
bool names_add_new(struct names *names, struct bytes text);
// The text's number, for a set that indexes an array; SIZE_MAX when memory ran out.
size_t names_number(struct names *names, struct bytes text);
void names_release(struct names *names);

static inline struct bytes name_bytes(const struct name *name)
{
	return (struct bytes){(const uint8_t *)name->text, name->length};
}
