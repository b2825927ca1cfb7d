#include "fatbin/target.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

#include "base/text.h"

// In display order. The last row stands for every other code.
static const struct kind kinds[] = {
	{KIND_CUBIN, "cubin", "cubin", "sm_", "cubin"},
	{KIND_PTX, "ptx", "PTX", "compute_", "ptx"},
	{KIND_LTO_IR, "ltoir", "LTO IR", "lto_", "ltoir"},
	{KIND_TILE_IR, "tileir", "Tile IR", "tile_", "tilebc"},
	{KIND_RELOCATABLE_PTX, "relocptx", "reloc PTX", "compute_", "ptx"},
	{KIND_LEGACY_CUBIN, "legacy", "legacy", "legacy_", "bin"},
	{KIND_MERCURY, "mercury", "Mercury", "mercury_", "bin"},
	{KIND_INDEX, "index", "index", "index_", "bin"},
	{0, "unknown", "unknown", "unknown_", "bin"},
};

const struct kind *kind_of(unsigned code)
{
	const struct kind *kind = kinds;
	while (kind->code && kind->code != code)
		kind++;
	return kind;
}

const struct kind *kind_named(const char *name)
{
	// "elf" is cuobjdump's word.
	name = strcasecmp(name, "elf") == 0 ? "cubin" : name;
	array_each (kind, kinds)
		if (strcasecmp(kind->name, name) == 0)
			return kind;
	return NULL;
}

bool kind_is_known(unsigned code)
{
	return kind_of(code)->code != 0;
}

bool kind_is_ptx_text(unsigned code)
{
	return code == KIND_PTX || code == KIND_RELOCATABLE_PTX;
}

void kind_list_names(struct buffer *into)
{
	array_each (kind, kinds)
		buffer_printf(into, "%s%s", kind == kinds ? "" : ", ", kind->name);
}

struct target_name target_name(struct target target)
{
	struct target_name name;
	snprintf(name.text, sizeof(name.text), "%s%" PRIu32 "%.1s", kind_of(target.kind)->prefix,
		 target.sm, (const char[]){target.suffix, '\0'});
	return name;
}

struct target_name capability_name(uint32_t sm)
{
	struct target_name name;
	snprintf(name.text, sizeof(name.text), "%" PRIu32 ".%" PRIu32, sm / 10, sm % 10);
	return name;
}

int target_compare(struct target a, struct target b)
{
	if (a.kind != b.kind)
		return IN_TURN(COMPARE(kind_of(a.kind), kind_of(b.kind)), COMPARE(a.kind, b.kind));
	return IN_TURN(COMPARE(a.sm, b.sm), COMPARE(a.suffix, b.suffix));
}

bool target_take_number(struct bytes *rest, struct target *target)
{
	uint64_t sm;
	if (!bytes_take_number(rest, &sm) || sm > UINT32_MAX)
		return false;
	target->sm = (uint32_t)sm;
	target->suffix = (char)(bytes_take(rest, "a") ? 'a' : bytes_take(rest, "f") ? 'f' : 0);
	return true;
}

bool target_parse(struct bytes name, struct target *target)
{
	array_each (kind, kinds)
		if (bytes_take(&name, kind->prefix)) {
			target->kind = kind->code;
			return target_take_number(&name, target) && !name.size;
		}
	return false;
}

static size_t first_not_before(const target_list *list, struct target target)
{
	size_t low = 0;
	size_t high = list->count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (target_compare(list->items[middle], target) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

size_t target_list_find(const target_list *list, struct target target)
{
	size_t at = first_not_before(list, target);
	return at < list->count && target_equal(list->items[at], target) ? at : NOT_FOUND;
}

bool target_list_add(target_list *list, struct target target)
{
	size_t at = first_not_before(list, target);
	if (at < list->count && target_equal(list->items[at], target))
		return true;
	if (!vector_add(list, target))
		return false;
	memmove(list->items + at + 1, list->items + at, (list->count - 1 - at) * sizeof(target));
	list->items[at] = target;
	return true;
}

void target_list_describe(const target_list *list, struct buffer *into)
{
	vector_each (target, list)
		buffer_printf(into, "%s%s", target == list->items ? "" : " ",
			      target_name(*target).text);
}
