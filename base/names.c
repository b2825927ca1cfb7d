#include "base/names.h"

static struct name **slot_for(const struct names *names, uint64_t hash, struct bytes text)
{
	size_t mask = names->slot_count - 1;
	for (size_t i = hash & mask;; i = (i + 1) & mask) {
		const struct name *name = names->slots[i];
		if (!name || (name->hash == hash && bytes_equal(name_bytes(name), text)))
			return &names->slots[i];
	}
}

static bool make_room(struct names *names)
{
	if (names->all.count * 2 < names->slot_count)
		return true;
	size_t slot_count = names->slot_count ? names->slot_count * 2 : 64;
	struct name **slots = memory_array(slot_count, sizeof(struct name *));
	if (!slots)
		return false;
	free(names->slots);
	names->slots = slots;
	names->slot_count = slot_count;
	vector_each (name, &names->all)
		*slot_for(names, (*name)->hash, name_bytes(*name)) = *name;
	return true;
}

const struct name *names_find(const struct names *names, struct bytes text)
{
	return names->slots ? *slot_for(names, bytes_hash(text), text) : NULL;
}

const struct name *names_add(struct names *names, struct bytes text)
{
	text = bytes_slice(text, 0, UINT32_MAX);
	if (!make_room(names))
		return NULL;
	uint64_t hash = bytes_hash(text);
	struct name **slot = slot_for(names, hash, text);
	if (*slot)
		return *slot;

	struct name *name = memory_array(1, sizeof(*name) + text.size + 1);
	if (!name || !vector_add(&names->all, name)) {
		free(name);
		return NULL;
	}
	name->hash = hash;
	name->number = (uint32_t)names->all.count - 1;
	name->length = (uint32_t)text.size;
	memcpy(name->text, text.data, text.size);
	*slot = name;
	return name;
}

bool names_add_new(struct names *names, struct bytes text)
{
	size_t before = names->all.count;
	return names_add(names, text) && names->all.count > before;
}

size_t names_number(struct names *names, struct bytes text)
{
	const struct name *name = names_add(names, text);
	return name ? name->number : SIZE_MAX;
}

void names_release(struct names *names)
{
	vector_each (name, &names->all)
		free(*name);
	free(names->all.items);
	free(names->slots);
	*names = (struct names){0};
}
