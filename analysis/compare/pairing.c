#include "analysis/compare/pairing.h"

#include "base/text.h"

// From the surest way to the loosest.
enum likeness { SAME_PLACE, SAME_FOLDER_AND_STEM, SAME_NAME, SAME_STEM, SAME_LETTERS, LIKENESSES };

static void make_key(const struct host_file *file, enum likeness likeness, struct buffer *key)
{
	const char *name = host_file_name(file);
	key->size = 0;
	if (likeness <= SAME_FOLDER_AND_STEM) {
		struct bytes folders = path_folder(file->place ? file->place : "");
		size_t from = folders.size;
		while (from && folders.data[from - 1] != '/')
			from--;
		buffer_append(key, bytes_from(folders, from));
		buffer_add_char(key, '/');
	}
	if (likeness == SAME_PLACE || likeness == SAME_NAME)
		buffer_add(key, name);
	else
		buffer_add(key, library_name_parse(name).stem);

	size_t kept = 0;
	for (size_t i = 0; i < key->size; i++)
		if (likeness != SAME_LETTERS || !is_digit(key->data[i]))
			key->data[kept++] = key->data[i];
	key->size = kept;
}

static const struct host_file *latest_in_row(const struct pairing *pairing, size_t row)
{
	const struct host_file **cells = pairing_row(pairing, row);
	size_t build = pairing->builds - 1;
	while (build && !cells[build])
		build--;
	return cells[build];
}

typedef VECTOR(const struct host_file *) file_list;

// Files with one key take the free rows with that key, both in order.
static void pair_by(struct pairing *pairing, size_t build, enum likeness likeness,
		    file_list *unpaired)
{
	size_t rows = pairing_rows(pairing);
	AUTO_BUFFER key = {0};
	// Lists of rows, each plus one: the first by key, and the next by row.
	AUTO_MAP MAP(size_t) firsts = {0};
	AUTO_FREE size_t *next = memory_array(rows, sizeof(size_t));
	for (size_t row = rows; next && row--;) {
		if (pairing_row(pairing, row)[build])
			continue;
		make_key(latest_in_row(pairing, row), likeness, &key);
		size_t *first = map_at(&firsts, buffer_view(&key), 0);
		if (first) {
			next[row] = *first;
			*first = row + 1;
		}
	}

	size_t left = 0;
	vector_each (file, unpaired) {
		make_key(*file, likeness, &key);
		size_t *first = map_find(&firsts, buffer_view(&key));
		size_t row = first && next ? *first : 0;
		if (row) {
			pairing_row(pairing, row - 1)[build] = *file;
			*first = next[row - 1];
		} else {
			unpaired->items[left++] = *file;
		}
	}
	unpaired->count = left;
}

void pairing_make(const model_list *models, struct pairing *pairing)
{
	size_t count = models->count;
	pairing->builds = count;
	for (size_t build = 0; build < count && !memory_ran_out(); build++) {
		AUTO_FREE file_list unpaired = {0};
		vector_each (file, &models->items[build]->files)
			if (file->entries.count)
				vector_add(&unpaired, file);
		// Two lone files are what the user wants compared, whatever their names.
		if (unpaired.count == 1 && pairing_rows(pairing) == 1)
			pairing_row(pairing, 0)[build] = unpaired.items[--unpaired.count];
		for (enum likeness likeness = 0; likeness < LIKENESSES; likeness++)
			pair_by(pairing, build, likeness, &unpaired);
		vector_each (file, &unpaired)
			for (size_t column = 0; column < count && !memory_ran_out(); column++)
				vector_add(&pairing->cells, column == build ? *file : NULL);
	}
}
