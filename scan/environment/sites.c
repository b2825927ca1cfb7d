#include "scan/environment/sites.h"

static bool has_file(struct file_system *system, const char *folder, const char *name)
{
	AUTO_WHEREABOUTS found = {0};
	AUTO_FREE char *path = path_join(folder, name);
	return path && file_system_find(system, path, &found);
}

static bool has_anything(struct file_system *system, const char *folder)
{
	AUTO(string_list_release) string_list names = {0};
	file_system_list(system, folder, &names);
	return names.count > 0;
}

// "PREFIX/lib/python3.12/site-packages", or on Windows "PREFIX/Lib/site-packages".
static char *prefix_of(const char *folder)
{
	AUTO_FREE char *above = path_parent(folder);
	AUTO_FREE char *library = above && text_starts_with(path_base_name(above), "python")
					  ? path_parent(above)
					  : NULL;
	return above ? path_parent(library ? library : above) : NULL;
}

static void examine_prefix(struct objects *objects, const char *prefix, struct site *site)
{
	AUTO_FREE char *records = path_join(prefix, "conda-meta");
	bool is_windows = has_file(&objects->system, prefix, "python.exe");
	if (records && has_anything(&objects->system, records))
		site->prefix_libraries = path_join(prefix, is_windows ? "Library/bin" : "lib");
}

static void find_interpreter(struct objects *objects, const char *path, struct site *site)
{
	AUTO_FREE char *real = path ? file_system_real_path(&objects->system, path) : NULL;
	site->interpreter = real ? object_at(objects, real) : NULL;
	if (site->interpreter)
		site->interpreter_path = environment_keep(objects->environment, bytes_of(real));
}

char *site_find_package(const struct sites *sites, const struct site *site, const char *name)
{
	if (sites->python)
		vector_each (import, &sites->python->all)
			if (!import->winner && text_equal(import->name, name))
				return string_from(bytes_of(import->path));
	vector_each (folder, &site->folders) {
		char *package = path_join(*folder, name);
		if (package && has_anything(&sites->objects->system, package))
			return package;
		free(package);
	}
	return NULL;
}

static void add_wheel_folders(struct file_system *system, const char *folder, string_list *into)
{
	static const char *const places[] = {"lib", "bin", "bin/x86_64"};
	AUTO(string_list_release) string_list wheels = {0};
	AUTO_FREE char *nvidia = path_join(folder, "nvidia");
	if (nvidia)
		file_system_list(system, nvidia, &wheels);
	vector_each (wheel, &wheels)
		array_each (place, places)
			string_list_take(into, string_printf("%s/%s/%s", nvidia, *wheel, *place));
}

static void find_framework(const struct sites *sites, struct site *site)
{
	AUTO_BUFFER source = {0};
	vector_each (framework, &all_frameworks)
		if (!site->framework && framework->first_libraries &&
		    (site->framework_folder = site_find_package(sites, site, framework->package)))
			site->framework = framework;
	AUTO_FREE char *path =
		site->framework ? path_join(site->framework_folder, "__init__.py") : NULL;
	if (!path)
		return;
	string_list_take(&site->wheel_folders,
			 path_join(site->framework_folder, site->framework->library_folder));
	file_system_read(&sites->objects->system, path, &source);
	array_each (sign, site->framework->preloads)
		if (!site->preloads && sign->text && strstr(buffer_text(&source), sign->text))
			site->preloads = sign;
}

static struct bytes setting_in(struct bytes text, const char *key)
{
	while (text.size) {
		struct bytes line = bytes_split(&text, '\n');
		if (bytes_equal(text_trim(bytes_split(&line, '=')), bytes_of(key)))
			return text_trim(line);
	}
	return LITERAL("");
}

// A venv may see the packages of the Python that made it.
static void add_base_folders(struct file_system *system, const char *prefix, struct site *site)
{
	AUTO_FREE char *path = path_join(prefix, "pyvenv.cfg");
	AUTO_FREE char *versioned = path_parent(site->folders.items[0]);
	AUTO_BUFFER text = {0};
	if (!path || !versioned || !file_system_read(system, path, &text))
		return;
	struct bytes home = setting_in(buffer_view(&text), "home");
	struct bytes choice = setting_in(buffer_view(&text), "include-system-site-packages");
	if (!text_take_any_case(&choice, "true"))
		return;
	words_each (library, WORDS("local/lib", "lib"))
		words_each (name, WORDS("site-packages", "dist-packages"))
			string_list_take(&site->folders,
					 string_printf("%.*s/../%s/%s/%s", (int)home.size,
						       home.data, *library,
						       path_base_name(versioned), *name));
}

static void examine(struct sites *sites, struct bytes own_folder, struct site *site)
{
	struct objects *objects = sites->objects;
	const struct python_imports *python = sites->python;
	site->is_whole_path = python;
	if (python)
		vector_each (folder, &python->folders)
			string_list_take(&site->folders, string_from(bytes_of(*folder)));
	else if (!string_list_take(&site->folders, string_from(own_folder)))
		return;
	AUTO_FREE char *prefix = python ? string_from(bytes_of(python->base_prefix))
					: prefix_of(site->folders.items[0]);
	AUTO_FREE char *usual = prefix ? path_join(prefix, "bin/python3") : NULL;
	find_interpreter(objects, python ? python->executable : usual, site);
	if (prefix)
		examine_prefix(objects, prefix, site);
	if (prefix && !python)
		add_base_folders(&objects->system, prefix, site);

	find_framework(sites, site);
	vector_each (folder, &site->folders)
		add_wheel_folders(&objects->system, *folder, &site->wheel_folders);
}

const struct site *site_of(struct sites *sites, const char *path)
{
	struct bytes folder =
		bytes_slice(bytes_of(path), 0, sites->python ? 0 : site_folder_length(path));
	if (!folder.size && !sites->python)
		return NULL;
	struct site **site = map_at(&sites->all, folder, NULL);
	if (site && !*site && (*site = memory_array(1, sizeof(**site))))
		examine(sites, folder, *site);
	else if (site && !*site)
		sites->all.count--;
	return site ? *site : NULL;
}

void sites_release(struct sites *sites)
{
	vector_each (site, &sites->all) {
		string_list_release(&(*site)->folders);
		string_list_release(&(*site)->wheel_folders);
		free((*site)->prefix_libraries);
		free((*site)->framework_folder);
		free(*site);
	}
	map_release(&sites->all);
}
