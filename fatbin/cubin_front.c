#include "fatbin/cubin_front.h"

#include "fatbin/cubin.h"

enum {
	HEADER_BYTES = 64,
	SYMBOL_BYTES = 24,
	SECTION_COUNT_FIELD = 0x3c,
	LAST_SYMBOL_TYPE = 13,
	LAST_BINDING = 2,
	FIRST_RESERVED_SECTION = 0xff00,
};

// The section names start with this. The symbol names have it too, perhaps after some prototypes.
#define TABLE_START LITERAL("\0.shstrtab\0")

typedef VECTOR(uint32_t) offset_list;

struct front {
	struct bytes bytes, section_names, symbol_names;
	unsigned section_count;
};

static size_t count_code_sections(struct bytes names)
{
	struct bytes mark = LITERAL("\0.text.");
	size_t count = 0;
	for (size_t hit; (hit = bytes_find(names, mark)) != NOT_FOUND; count++)
		names = bytes_from(names, hit + mark.size);
	return count;
}

static bool is_symbol(const struct front *front, struct bytes row)
{
	uint32_t name = bytes_u32(row, 0);
	uint8_t info = bytes_u8(row, 4);
	unsigned section = bytes_u16(row, 6);
	return name < front->symbol_names.size &&
	       (!name || !bytes_u8(front->symbol_names, name - 1)) &&
	       (info & 0xf) <= LAST_SYMBOL_TYPE && info >> 4 <= LAST_BINDING &&
	       (section < front->section_count || section >= FIRST_RESERVED_SECTION) &&
	       bytes_u64(row, 0);
}

static int compare_offsets(const void *a, const void *b)
{
	return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

// A device link keeps each input's copy of a helper function, and all copies share one name.
static size_t count_distinct(offset_list *names)
{
	size_t count = 0;
	vector_sort(names, compare_offsets);
	vector_each (name, names)
		count += name == names->items || name[0] != name[-1];
	return count;
}

static enum front_result read_symbols(const struct front *front, size_t at, bytes_list *names)
{
	uint8_t seen[(UINT16_MAX + 1) / 8] = {0};
	AUTO_FREE offset_list helpers = {0}; // where their names are
	size_t name_bytes = 0;
	for (;; at += SYMBOL_BYTES) {
		struct bytes row = bytes_slice(front->bytes, at, SYMBOL_BYTES);
		if (row.size < SYMBOL_BYTES)
			return FRONT_TOO_SHORT;
		if (!is_symbol(front, row))
			break;
		unsigned section = bytes_u16(row, 6);
		// A function that is folded into a kernel's section does not start it.
		if ((bytes_u8(row, 4) & 0xf) != SYMBOL_TYPE_FUNCTION || !section ||
		    bytes_u64(row, 8))
			continue;
		if (seen[section / 8] >> (section % 8) & 1)
			return FRONT_UNCLEAR;
		seen[section / 8] |= (uint8_t)(1 << (section % 8));
		if (!(bytes_u8(row, 5) & SYMBOL_IS_KERNEL)) {
			if (!vector_add(&helpers, bytes_u32(row, 0)))
				return FRONT_UNCLEAR;
			continue;
		}
		struct bytes name = bytes_string_at(front->symbol_names, bytes_u32(row, 0));
		name_bytes += name.size;
		if (name_bytes > front->symbol_names.size || !vector_add(names, name))
			return FRONT_UNCLEAR;
	}
	size_t code_sections = names->count + count_distinct(&helpers);
	return code_sections && code_sections == count_code_sections(front->section_names)
		       ? FRONT_READ
		       : FRONT_UNCLEAR;
}

enum front_result cubin_front_kernels(struct bytes bytes, bytes_list *names)
{
	struct front front = {.bytes = bytes,
			      .section_count = bytes_u16(bytes, SECTION_COUNT_FIELD)};
	struct bytes rest = bytes_from(bytes, HEADER_BYTES);
	names->count = 0;
	if (!cubin_has_magic(bytes) || bytes_u8(bytes, 4) != 2 || !front.section_count ||
	    !bytes_starts_with(rest, TABLE_START))
		return FRONT_UNCLEAR;

	size_t split = bytes_find(bytes_from(rest, 1), TABLE_START);
	if (split == NOT_FOUND)
		return FRONT_TOO_SHORT;
	// Back to where one table's last name ends, and the other's empty first one follows.
	while (split && bytes_u16(rest, split))
		split--;
	front.section_names = bytes_slice(rest, 0, split + 1);
	rest = bytes_from(rest, split + 1);

	// The names end in padding, and the first symbol is all zeros.
	size_t end = bytes_find(rest, LITERAL("\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"));
	if (end == NOT_FOUND)
		return FRONT_TOO_SHORT;
	front.symbol_names = bytes_slice(rest, 0, end + 1);
	size_t at = (size_t)(rest.data - bytes.data) + end;
	at += bytes_leading_zeros(bytes_from(bytes, at));
	return read_symbols(&front, at & ~(size_t)7, names);
}
