#include "scan/builds/installed.h"

// The innermost owner wins.
static void claim(struct owner *claimed, struct owner owner)
{
	if (claimed && claimed->root_bytes < owner.root_bytes)
		*claimed = owner;
}

static struct owner owner_titled(struct installed *installed, enum node_kind kind,
				 struct bytes title, const char *folder)
{
	const struct name *name = names_add(&installed->titles, title);
	return (struct owner){kind, name ? name->text : "", strlen(folder) + 1};
}

static void note_failure(struct installed *installed, const char *path, const struct error *error)
{
	error_set(&installed->failure, error->kind, NO_OFFSET, "in finding its package: %s: %s",
		  path, error->message);
}

static void read_record(struct installed *installed, const char *folder, const char *name)
{
	AUTO_FREE char *path = string_printf("%s/%s/RECORD", folder, name);
	AUTO_BUFFER record = {0};
	AUTO_BUFFER text = {0};
	struct error error;
	if (!path || !file_is_readable(path, FILE_REGULAR))
		return;
	if (!file_read_whole(path, &record, &error))
		note_failure(installed, path, &error);
	distribution_title(bytes_of(name), &text);
	struct owner owner = owner_titled(installed, NODE_DISTRIBUTION, buffer_view(&text), folder);
	text.size = 0;
	if (!buffer_printf(&text, "%s/", folder))
		return;
	for (struct bytes rest = buffer_view(&record); rest.size;) {
		struct bytes line = bytes_split(&rest, '\n');
		text.size = owner.root_bytes;
		bool is_quoted = bytes_take(&line, "\"");
		buffer_append(&text, bytes_until(line, is_quoted ? '"' : ','));
		claim(map_find(&installed->owners, buffer_view(&text)), owner);
	}
}

static void claim_for_conda(struct installed *installed, const char *folder)
{
	AUTO_FREE char *index = string_printf("%s/info/index.json", folder);
	if (!index || !file_is_readable(index, FILE_REGULAR))
		return;
	struct owner owner = owner_titled(installed, NODE_CONDA_PACKAGE,
					  bytes_of(path_base_name(folder)), folder);
	vector_each (claimed, &installed->owners) {
		const char *path = map_key(&installed->owners, claimed)->text;
		if (text_starts_with(path, folder) && path[strlen(folder)] == '/')
			claim(claimed, owner);
	}
}

static void survey_folder(struct installed *installed, const char *folder)
{
	AUTO(directory_listing_release) directory_listing listing = {0};
	struct error error;
	if (file_is_readable(folder, FILE_DIRECTORY) && !directory_list(folder, &listing, &error))
		note_failure(installed, folder, &error);
	vector_each (entry, &listing)
		if (text_equal(entry->name, "__init__.py"))
			names_add(&installed->python_packages, bytes_of(folder));
		else if (text_ends_with(entry->name, ".dist-info"))
			read_record(installed, folder, entry->name);
		else if (text_equal(entry->name, "info"))
			claim_for_conda(installed, folder);
}

void installed_survey(struct installed *installed, const string_list *paths)
{
	vector_each (path, paths) {
		if (!*path || !map_at(&installed->owners, bytes_of(*path), (struct owner){0}))
			continue;
		struct bytes folder = path_folder(*path);
		while (folder.size && names_add_new(&installed->folders, folder))
			folder = path_folder((*vector_last(&installed->folders.all))->text);
	}
	vector_each (folder, &installed->folders.all)
		survey_folder(installed, (*folder)->text);
}

void installed_release(struct installed *installed)
{
	names_release(&installed->folders);
	names_release(&installed->python_packages);
	names_release(&installed->titles);
	map_release(&installed->owners);
}

const struct owner *installed_owner(const struct installed *installed, const char *path)
{
	const struct owner *owner = map_find(&installed->owners, bytes_of(path));
	return owner && owner->title ? owner : NULL;
}

bool installed_is_python_package(const struct installed *installed, struct bytes folder)
{
	return names_find(&installed->python_packages, folder);
}
