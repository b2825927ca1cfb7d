#include "base/source.h"

#include <inttypes.h>

static bool read_memory(const void *store, uint64_t offset, void *into, size_t size,
			struct error *error UNUSED)
{
	memcpy(into, (const uint8_t *)store + offset, size);
	return true;
}

struct source source_of_bytes(struct bytes bytes)
{
	return (struct source){.read = read_memory, .store = bytes.data, .size = bytes.size};
}

struct source source_slice(const struct source *source, uint64_t offset, uint64_t size)
{
	struct source slice = *source;
	offset = MIN(offset, source->size);
	slice.base += offset;
	slice.size = MIN(size, source->size - offset);
	return slice;
}

static bool check_range(const struct source *source, uint64_t offset, uint64_t size,
			struct error *error)
{
	if (range_fits(offset, size, source->size))
		return true;
	return fail_damaged(error, offset,
			    "cut short: %" PRIu64
			    " bytes are needed here, but the file has %" PRIu64 " in all",
			    size, source->size);
}

bool source_read(const struct source *source, uint64_t offset, void *into, size_t size,
		 struct error *error)
{
	if (!check_range(source, offset, size, error))
		return false;
	if (!size || source->read(source->store, source->base + offset, into, size, error))
		return true;
	error->offset = offset;
	return false;
}

bool source_load(const struct source *source, uint64_t offset, uint64_t size, struct buffer *into,
		 struct error *error)
{
	if (!check_range(source, offset, size, error))
		return false;
	if (size > SIZE_MAX / 2 || !buffer_resize(into, (size_t)size))
		return fail_memory(error);
	return source_read(source, offset, into->data, into->size, error);
}

bool sources_compare(struct source a, struct source b, bool *are_equal, struct error *error)
{
	AUTO_BUFFER left = {0};
	AUTO_BUFFER right = {0};
	*are_equal = a.size == b.size;
	for (uint64_t at = 0; *are_equal && at < a.size; at += left.size) {
		uint64_t size = MIN(a.size - at, 64 * KIB);
		if (!source_load(&a, at, size, &left, error) ||
		    !source_load(&b, at, size, &right, error))
			return false;
		*are_equal = bytes_equal(buffer_view(&left), buffer_view(&right));
	}
	return true;
}
