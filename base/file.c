#include "base/system_file.h"

bool file_check_unchanged(const struct file *file, const struct file_status *before,
			  struct error *error)
{
	struct file_status now;
	if (!file_examine(file, &now, error))
		return false;
	if (now.inode == before->inode && now.size == before->size &&
	    now.modified_ns == before->modified_ns)
		return true;
	return fail(error, ERROR_IO, NO_OFFSET,
		    "the file changed while it was read; is a build still writing it?");
}

static bool read_at(const void *store, uint64_t offset, void *into, size_t size,
		    struct error *error)
{
	for (size_t done = 0, got = 0; done < size; done += got) {
		if (!file_read_at(store, offset + done, (char *)into + done, size - done, &got))
			return fail_system(error, offset, "cannot read");
		if (!got)
			return fail(
				error, ERROR_IO, offset,
				"the file shrank while it was read; is a build still writing it?");
	}
	return true;
}

struct source file_source(const struct file *file)
{
	return (struct source){.read = read_at, .store = file, .size = file->status.size};
}

bool file_read_whole(const char *path, struct buffer *into, struct error *error)
{
	AUTO_FILE file = {0};
	if (!file_open_regular(path, &file, error))
		return false;
	// Read to the end, since files under /proc claim to be empty.
	uint8_t chunk[16 * KIB];
	size_t got = 0;
	into->size = 0;
	do {
		if (!file_pull(&file, chunk, sizeof(chunk), &got, error))
			return false;
		if (!buffer_append(into, (struct bytes){chunk, got}))
			return fail_memory(error);
	} while (got);
	return true;
}

static int compare_entries(const void *a, const void *b)
{
	return strcmp(((const struct directory_entry *)a)->name,
		      ((const struct directory_entry *)b)->name);
}

bool directory_list(const char *path, directory_listing *listing, struct error *error)
{
	bool listed = directory_read(path, listing, error);
	vector_sort(listing, compare_entries);
	return listed;
}

void directory_listing_release(directory_listing *listing)
{
	vector_each (entry, listing)
		free(entry->name);
	free(listing->items);
	*listing = (directory_listing){0};
}

bool directory_create(const char *path, struct error *error)
{
	AUTO_FREE char *partial = string_from(bytes_of(path));
	if (!partial)
		return fail_memory(error);
	for (char *slash = partial; *slash && (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		directory_make(partial); // the last step reports any failure
		*slash = '/';
	}
	return directory_make(path) || fail_system(error, NO_OFFSET, "cannot create the folder");
}

char *path_join(const char *directory, const char *name)
{
	size_t length = strlen(directory);
	bool bare = !length || directory[length - 1] == '/';
	size_t rest = strlen(name) + 1;
	// Without printf, which would be much of the time that following the linker takes.
	char *path = memory_array(length + 1 + rest, 1);
	if (path) {
		memcpy(path, directory, length + 1);
		path[length] = '/';
		memcpy(path + length + !bare, name, rest);
	}
	return path;
}

char *path_parent(const char *path)
{
	size_t length = MAX(path_folder(path).size, path_root_length(path));
	return length ? memory_string(path, length) : string_from(LITERAL("."));
}

char *path_beside(const char *path, const char *name)
{
	AUTO_FREE char *folder = path_parent(path);
	AUTO_FREE char *plain = string_from(bytes_of(name));
	if (!folder || !plain)
		return NULL;
	path_normalise(plain);
	return path_join(path_root_length(plain) ? "" : folder, plain);
}

char *path_link_end(const char *path)
{
	enum { MOST_LINKS = 40 };
	char *end = string_from(bytes_of(path));
	for (int links = 0; end; links++) {
		AUTO_FREE char *target = path_link_target(end);
		if (!target)
			break;
		char *next = links < MOST_LINKS ? path_beside(end, target) : NULL;
		free(end);
		end = next;
	}
	return end;
}
