#include "export/extract.h"

#include <inttypes.h>

#include "base/new_file.h"
#include "scan/learn/payload.h"

#define LONGEST_STEM 120

void extraction_release(struct extraction *extraction)
{
	vector_each (item, &extraction->items) {
		free(item->path);
		free(item->fault);
	}
	free(extraction->items.items);
	map_release(&extraction->taken);
}

// Appends "-2", "-3" and so on until the name is a new one.
static void make_unique(struct extraction *extraction, struct buffer *name)
{
	AUTO_BUFFER lower = {0};
	size_t length = name->size;
	for (size_t i = 0; i < length; i++)
		buffer_add_char(&lower, to_lower(name->data[i]));
	size_t *copies = map_find(&extraction->taken, buffer_view(&lower));
	while (copies && map_find(&extraction->taken, buffer_view(&lower)) && !memory_ran_out()) {
		size_t copy = ++*copies;
		name->size = lower.size = length;
		buffer_printf(name, "-%zu", copy);
		buffer_printf(&lower, "-%zu", copy);
	}
	map_at(&extraction->taken, buffer_view(&lower), 1);
}

// Only letters, digits and a few marks of the file's name survive, so it cannot steer the path.
static void make_stem(struct extraction *extraction, const struct host_file *file,
		      struct buffer *stem)
{
	const char *name = host_file_name(file);
	name = text_equal(name, STANDARD_INPUT_NAME) || !*name ? "stdin" : name;
	for (size_t i = 0; name[i] && i < LONGEST_STEM; i++) {
		char c = name[i];
		bool is_mark = i && (c == '-' || c == '+' || (c == '.' && name[i - 1] != '.'));
		buffer_add_char(stem, is_letter(c) || is_digit(c) || is_mark ? c : '_');
	}
	file_name_make_ordinary(stem);
	make_unique(extraction, stem);
}

// Every entry is named, chosen or not, so that a name does not depend on the filters.
static void plan_file(struct extraction *extraction, const struct selection *selection,
		      const struct host_file *file)
{
	AUTO_BUFFER stem = {0};
	AUTO_BUFFER name = {0};
	make_stem(extraction, file, &stem);
	vector_each (entry, &file->entries) {
		name.size = 0;
		buffer_printf(&name, "%s.%" PRIu32 ".%s", buffer_text(&stem), entry->container + 1,
			      target_name(entry->target).text);
		make_unique(extraction, &name);
		if (!selection_has(selection, entry->target) || entry->broken)
			continue;
		extraction->obfuscated += entry->obfuscated;
		if (entry->obfuscated)
			continue;
		buffer_printf(&name, ".%s", kind_of(entry->target.kind)->extension);
		struct extracted item = {.file = file, .entry = entry};
		item.path = path_join(extraction->directory, buffer_text(&name));
		if (!item.path || !vector_add(&extraction->items, item))
			free(item.path);
	}
}

static bool write_item(void *context, struct payloads *payloads, size_t index, struct error *error)
{
	struct extraction *extraction = context;
	struct extracted *item = &extraction->items.items[index];
	struct bytes contents;
	struct error fault;
	if (extraction->stopped)
		return true;
	if (!payloads_contents(payloads, item->entry, &contents, error))
		return false;
	item->size = contents.size;
	item->written = new_file_write(item->path, contents,
				       extraction->replaces ? NEW_FILE_REPLACE : 0, &fault);
	// A full disk would fail every other file in the same way.
	if (!item->written && !atomic_exchange(&extraction->stopped, true) &&
	    (item->fault = memory_array(1, sizeof(fault))))
		*item->fault = fault;
	return true;
}

static void write_all(struct extraction *extraction, struct scan *scan)
{
	size_t next = 0;
	vector_each (file, &scan->model.files) {
		AUTO_FREE index_list own = {0};
		for (; next < extraction->items.count && extraction->items.items[next].file == file;
		     next++)
			vector_add(&own, next);
		payloads_run(scan, file, &own, ANY_ORDER, write_item, extraction);
	}
	vector_each (item, &extraction->items)
		if (item->fault) {
			extraction->failed_path = item->path;
			extraction->failure = *item->fault;
		}
}

void extraction_run(struct extraction *extraction, struct scan *scan,
		    const struct selection *selection)
{
	vector_each (file, &scan->model.files)
		if (file->entries.count)
			plan_file(extraction, selection, file);
	vector_each (item, &extraction->items)
		if (!extraction->replaces && file_exists(item->path)) {
			extraction->existing = item->path;
			return;
		}
	AUTO_FREE word_list paths = {0};
	vector_each (item, &extraction->items)
		vector_add(&paths, item->path);
	if (extraction->replaces &&
	    (extraction->failed_path = inputs_find_any(&scan->model, &paths)))
		error_set(&extraction->failure, ERROR_IO, NO_OFFSET,
			  "it is one of the inputs; nothing was written");
	if (memory_ran_out() || !extraction->items.count || extraction->failed_path)
		return;
	if (directory_create(extraction->directory, &extraction->failure))
		write_all(extraction, scan);
	else
		extraction->failed_path = extraction->directory;
}
