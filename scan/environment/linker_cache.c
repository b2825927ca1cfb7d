#include "scan/environment/linker_cache.h"

enum { HEADER_BYTES = 48, ROW_BYTES = 24, OLD_HEADER_BYTES = 16, OLD_ROW_BYTES = 12 };

// Before glibc 2.32, a table in the old form came first.
static struct bytes without_old_table(struct bytes file)
{
	if (!bytes_starts_with(file, LITERAL("ld.so-1.7.0")))
		return file;
	uint64_t end = OLD_HEADER_BYTES + (uint64_t)OLD_ROW_BYTES * bytes_u32(file, 12);
	return bytes_from(file, (end + 7) / 8 * 8);
}

void linker_cache_index(struct linker_cache *cache)
{
	buffer_text(&cache->file); // so that the last string has an end
	struct bytes table = without_old_table(buffer_view(&cache->file));
	if (!bytes_starts_with(table, LITERAL("glibc-ld.so.cache1.1")))
		return;
	for (uint64_t i = 0; i < MIN(bytes_u32(table, 20), table.size / ROW_BYTES); i++) {
		struct bytes row = bytes_from(table, HEADER_BYTES + i * ROW_BYTES);
		struct bytes name = bytes_slice(bytes_from(table, bytes_u32(row, 4)), 0, KIB);
		word_list *paths = map_at(&cache->paths, bytes_until(name, '\0'), (word_list){0});
		if (paths)
			vector_add(paths, (const char *)bytes_from(table, bytes_u32(row, 8)).data);
	}
}

void linker_cache_release(struct linker_cache *cache)
{
	vector_each (paths, &cache->paths)
		free(paths->items);
	map_release(&cache->paths);
	buffer_release(&cache->file);
}
