#include "scan/builds/installed.h"

#include "base/digest.h"
#include "scan/walk/metadata.h"

static struct bytes key_of(struct installed *installed, const struct node *archive,
			   struct bytes path)
{
	installed->key.size = 0;
	buffer_append(&installed->key, ADDRESS(archive));
	buffer_append(&installed->key, path);
	return buffer_view(&installed->key);
}

static const char *keep(struct installed *installed, struct bytes text)
{
	const struct name *name = names_add(&installed->texts, text);
	return name ? name->text : "";
}

static void note_failure(struct installed *installed, const char *path, const struct error *error)
{
	error_set(&installed->failure, error->kind, NO_OFFSET, "in finding its package: %s: %s",
		  path, error->message);
}

static bool read_file(struct installed *installed, const char *path, struct buffer *text)
{
	struct error error;
	if (!path || !file_is_readable(path, FILE_REGULAR))
		return false;
	if (!file_read_whole(path, text, &error))
		note_failure(installed, path, &error);
	return true;
}

// The innermost owner wins.
static void claim(struct ownership *claimed, struct owner owner)
{
	const struct owner *first = &claimed->owner;
	if (!first->title || first->root_bytes < owner.root_bytes)
		*claimed = (struct ownership){.owner = owner, .file = claimed->file};
	else if (first->root_bytes == owner.root_bytes && first->hash && owner.hash &&
		 *first->hash && *owner.hash && first->hash != owner.hash)
		claimed->rival = owner;
}

// `info` is the path of the .dist-info folder.
static void claim_by_record(struct installed *installed, const struct node *archive,
			    const char *info, struct bytes record)
{
	const char *name = path_base_name(info);
	AUTO_BUFFER text = {0};
	distribution_title(bytes_of(name), &text);
	struct owner owner = {.kind = NODE_DISTRIBUTION,
			      .title = keep(installed, buffer_view(&text)),
			      .root_bytes = (size_t)(name - info),
			      .info = keep(installed, bytes_of(name))};
	while (record.size) {
		struct bytes line = bytes_split(&record, '\n');
		bool is_quoted = bytes_take(&line, "\"");
		key_of(installed, archive, bytes_slice(bytes_of(info), 0, owner.root_bytes));
		buffer_append(&installed->key, bytes_split(&line, is_quoted ? '"' : ','));
		struct ownership *claimed =
			map_find(&installed->owners, buffer_view(&installed->key));
		if (!claimed)
			continue;
		line = bytes_from(line, is_quoted);
		owner.hash = keep(installed, bytes_split(&line, ','));
		owner.size = 0;
		bytes_take_number(&line, &owner.size);
		claim(claimed, owner);
	}
}

static void claim_for_conda(struct installed *installed, const char *folder)
{
	AUTO_FREE char *index = string_printf("%s/info/index.json", folder);
	if (!index || !file_is_readable(index, FILE_REGULAR))
		return;
	struct owner owner = {.kind = NODE_CONDA_PACKAGE,
			      .title = keep(installed, bytes_of(path_base_name(folder))),
			      .root_bytes = strlen(folder) + 1};
	key_of(installed, NULL, bytes_slice(bytes_of(index), 0, owner.root_bytes));
	vector_each (claimed, &installed->owners)
		if (bytes_starts_with(name_bytes(map_key(&installed->owners, claimed)),
				      buffer_view(&installed->key)))
			claim(claimed, owner);
}

static void read_record(struct installed *installed, const char *folder, const char *name)
{
	AUTO_FREE char *info = path_join(folder, name);
	AUTO_FREE char *path = info ? path_join(info, "RECORD") : NULL;
	AUTO_BUFFER record = {0};
	if (read_file(installed, path, &record))
		claim_by_record(installed, NULL, info, buffer_view(&record));
}

static void survey_folder(struct installed *installed, const char *folder)
{
	AUTO(directory_listing_release) directory_listing listing = {0};
	struct error error;
	if (file_is_readable(folder, FILE_DIRECTORY) && !directory_list(folder, &listing, &error))
		note_failure(installed, folder, &error);
	vector_each (entry, &listing)
		if (text_equal(entry->name, "__init__.py"))
			names_add(&installed->python_packages,
				  key_of(installed, NULL, bytes_of(folder)));
		else if (text_ends_with(entry->name, ".dist-info"))
			read_record(installed, folder, entry->name);
		else if (text_equal(entry->name, "info"))
			claim_for_conda(installed, folder);
}

static void take_landmark(struct installed *installed, const struct landmark *landmark)
{
	const char *name = landmark->name;
	if (text_ends_with(name, "/__init__.py"))
		names_add(&installed->python_packages,
			  key_of(installed, landmark->archive, path_folder(name)));
	if (!landmark->text)
		return;
	map_at(&installed->documents, key_of(installed, landmark->archive, bytes_of(name)),
	       landmark->text);
	AUTO_FREE char *info =
		text_ends_with(name, "/RECORD") ? string_from(path_folder(name)) : NULL;
	if (info)
		claim_by_record(installed, landmark->archive, info, bytes_of(landmark->text));
}

// Empty unless the file is on disk.
static struct digest_text hash_of(struct installed *installed, const struct host_file *file)
{
	AUTO_FILE opened = {0};
	struct digest digest;
	struct error error;
	if (file->node->kind != NODE_FILE)
		return (struct digest_text){""};
	if (file_open_regular(file->node->path, &opened, &error) &&
	    digest_source((struct source[]){file_source(&opened)}, &digest, &error))
		return digest_for_record(&digest);
	note_failure(installed, file->node->path, &error);
	return (struct digest_text){""};
}

// The sizes nearly always tell, and cost nothing.
static void settle_rivalry(struct installed *installed, struct ownership *claimed)
{
	struct owner first = claimed->owner;
	struct owner second = claimed->rival;
	bool is_first = first.size == claimed->file->size;
	bool is_second = second.size == claimed->file->size;
	if (is_first && is_second) {
		struct digest_text hash = hash_of(installed, claimed->file);
		is_first = text_equal(hash.text, first.hash);
		is_second = text_equal(hash.text, second.hash);
	}
	claimed->is_unclear = is_first == is_second;
	claimed->owner = is_second ? second : first;
	claimed->rival = is_second ? first : second;
}

void installed_add(struct installed *installed, struct location at, const struct host_file *file)
{
	if (!map_at(&installed->owners, key_of(installed, at.archive, bytes_of(at.path)),
		    (struct ownership){.file = file}) ||
	    at.archive)
		return;
	struct bytes folder = path_folder(at.path);
	while (folder.size && names_add_new(&installed->folders, folder))
		folder = path_folder((*vector_last(&installed->folders.all))->text);
}

void installed_survey(struct installed *installed, const landmark_list *landmarks)
{
	vector_each (folder, &installed->folders.all)
		survey_folder(installed, (*folder)->text);
	vector_each (landmark, landmarks)
		take_landmark(installed, landmark);
	vector_each (claimed, &installed->owners)
		if (claimed->rival.title)
			settle_rivalry(installed, claimed);
}

void installed_release(struct installed *installed)
{
	names_release(&installed->folders);
	names_release(&installed->python_packages);
	names_release(&installed->texts);
	map_release(&installed->owners);
	map_release(&installed->documents);
	buffer_release(&installed->key);
}

const struct ownership *installed_ownership(struct installed *installed, struct location at)
{
	const struct ownership *claimed =
		map_find(&installed->owners, key_of(installed, at.archive, bytes_of(at.path)));
	return claimed && claimed->owner.title ? claimed : NULL;
}

bool installed_is_python_package(struct installed *installed, const struct node *archive,
				 struct bytes folder)
{
	return names_find(&installed->python_packages, key_of(installed, archive, folder));
}

const char *installed_metadata(struct installed *installed, struct location at)
{
	AUTO_BUFFER text = {0};
	if (!at.path)
		return NULL;
	if (at.archive) {
		const char **kept = map_find(&installed->documents,
					     key_of(installed, at.archive, bytes_of(at.path)));
		return kept ? *kept : NULL;
	}
	AUTO_FREE char *digest = read_file(installed, at.path, &text)
					 ? metadata_digest(at.path, buffer_view(&text))
					 : NULL;
	return digest ? keep(installed, bytes_of(digest)) : NULL;
}
