#include "scan/environment/search_paths.h"

#include "base/environment.h"
#include "known/libraries.h"

#define MOST_CONFIGURATION_FILES 256 // they may include each other
#define LONGEST_FOLDER (4 * KIB)
#define MOST_FOLDERS 1024 // in one list

static void add_folder(string_list *folders, struct bytes folder)
{
	while (folder.size > 1 && folder.data[folder.size - 1] == '/')
		folder.size--;
	if (folders->count < MOST_FOLDERS)
		string_list_take(folders, string_from(folder));
}

static void split_variable(const struct file_system *system, const char *name,
			   const char *separators, string_list *parts)
{
	AUTO_FREE char *value = file_system_variable(system, name);
	for (const char *at = value; at; at = *at ? at + 1 : NULL) {
		size_t length = strcspn(at, separators);
		// An empty part stands for the current folder.
		add_folder(parts, length ? bytes_slice(bytes_of(at), 0, length) : LITERAL("."));
		at += length;
	}
}

struct configuration {
	struct file_system *system;
	struct search_paths *paths;
	size_t files;
};

static void read_configuration(struct configuration *configuration, const char *path);

// Only the last part of a pattern may have wildcards.
static void include(struct configuration *configuration, const char *from, struct bytes pattern)
{
	AUTO(string_list_release) string_list names = {0};
	struct bytes beside = bytes_u8(pattern, 0) == '/' ? LITERAL("") : path_folder(from);
	AUTO_FREE char *glob = string_printf("%.*s/%.*s", (int)beside.size, beside.data,
					     (int)pattern.size, pattern.data);
	AUTO_FREE char *folder = glob ? string_from(path_folder(glob + (glob[1] == '/'))) : NULL;
	if (!folder || configuration->files++ >= MOST_CONFIGURATION_FILES)
		return;
	file_system_list(configuration->system, folder, &names);
	vector_each (name, &names) {
		AUTO_FREE char *path = path_join(folder, *name);
		if (path && **name != '.' && text_matches(path_base_name(glob), *name))
			read_configuration(configuration, path);
	}
}

static void read_configuration(struct configuration *configuration, const char *path)
{
	struct search_paths *paths = configuration->paths;
	AUTO_BUFFER text = {0};
	if (configuration->files++ >= MOST_CONFIGURATION_FILES ||
	    !file_system_read(configuration->system, path, &text))
		return;
	for (struct bytes rest = buffer_view(&text); rest.size;) {
		struct bytes line = text_trim(bytes_until(bytes_split(&rest, '\n'), '#'));
		if (bytes_u8(line, 0) == '/')
			add_folder(&paths->system, text_trim(bytes_until(line, '=')));
		else if (bytes_take(&line, "include") && is_space(bytes_u8(line, 0)))
			while ((line = text_trim(line)).size)
				include(configuration, path, bytes_split(&line, ' '));
	}
	if (strcmp(path_base_name(path), HOST_DRIVER_CONFIGURATION) < 0)
		paths->ahead_of_driver = paths->system.count;
}

static void find_toolkits(const struct file_system *system, string_list *folders)
{
	static const char *const variables[] = {"CUDA_HOME", "CUDA_PATH"};
	static const char *const places[] = {"lib64", "bin", "bin/x64"};
	array_each (variable, variables) {
		AUTO_FREE char *toolkit = file_system_variable(system, *variable);
		for (size_t i = 0; toolkit && i < COUNT_OF(places); i++)
			string_list_take(folders, path_join(toolkit, places[i]));
	}
	add_folder(folders, LITERAL("/usr/local/cuda/lib64"));
}

static void read_preloads(struct file_system *system, string_list *preloads)
{
	AUTO_BUFFER text = {0};
	split_variable(system, "LD_PRELOAD", ": ", preloads);
	file_system_read(system, "/etc/ld.so.preload", &text);
	for (struct bytes rest = buffer_view(&text); rest.size;)
		for (struct bytes line = bytes_until(bytes_split(&rest, '\n'), '#'); line.size;) {
			size_t length = MIN(bytes_find_any(line, " \t:\r"), line.size);
			if (length)
				add_folder(preloads, bytes_slice(line, 0, length));
			line = bytes_from(line, length + 1);
		}
}

// It is the C library's own folder.
static const char *find_lib_token(struct file_system *system)
{
	words_each (token, WORDS("lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu", "lib64", "lib")) {
		AUTO_WHEREABOUTS found = {0};
		AUTO_FREE char *path = string_printf("/%s/libc.so.6", *token);
		if (path && file_system_find(system, path, &found))
			return *token;
	}
	return NULL;
}

void search_paths_read(struct file_system *system, struct search_paths *paths)
{
	// Of all distributions. A library for another CPU is passed over when it is met.
	static const char *const defaults[] = {"/lib/x86_64-linux-gnu",
					       "/usr/lib/x86_64-linux-gnu",
					       "/lib/aarch64-linux-gnu",
					       "/usr/lib/aarch64-linux-gnu",
					       "/lib64",
					       "/usr/lib64",
					       "/lib",
					       "/usr/lib"};
	read_preloads(system, &paths->preloads);
	paths->lib_token = find_lib_token(system);
	if (!system->image && file_system_read(system, "/etc/ld.so.cache", &paths->cache.file))
		linker_cache_index(&paths->cache);
	split_variable(system, "LD_LIBRARY_PATH", ":;", &paths->library_path);
	paths->library_variable = file_system_variable(system, "LD_LIBRARY_PATH");
	read_configuration(&(struct configuration){system, paths, 0}, "/etc/ld.so.conf");
	paths->configured = paths->system.count;
	// Debian's linker does not look in lib64.
	bool is_debian = paths->lib_token && strchr(paths->lib_token, '/');
	array_each (folder, defaults)
		if (!is_debian || !text_ends_with(*folder, "lib64"))
			add_folder(&paths->system, bytes_of(*folder));
	if (file_system_is_live(system)) {
		system_library_folders(&paths->windows_system);
		environment_folders("PATH", &paths->windows_path);
	}
	find_toolkits(system, &paths->toolkits);
}

void search_paths_release(struct search_paths *paths)
{
	string_list *lists[] = {&paths->preloads,	&paths->library_path, &paths->system,
				&paths->windows_system, &paths->windows_path, &paths->toolkits};
	array_each (list, lists)
		string_list_release(*list);
	free(paths->library_variable);
	linker_cache_release(&paths->cache);
}

static bool take_token(struct bytes *text, const char *name)
{
	struct bytes rest = *text;
	bool has_braces = bytes_take(&rest, "${");
	if ((!has_braces && !bytes_take(&rest, "$")) || !bytes_take(&rest, name))
		return false;
	uint8_t next = bytes_u8(rest, 0);
	if (has_braces ? !bytes_take(&rest, "}") : is_letter(next) || is_digit(next) || next == '_')
		return false;
	*text = rest;
	return true;
}

void search_path_expand(const struct search_paths *paths, const char *list, const char *origin,
			string_list *folders)
{
	AUTO_BUFFER folder = {0};
	for (struct bytes rest = bytes_of(list); rest.size;) {
		struct bytes part = bytes_split(&rest, ':');
		folder.size = 0;
		buffer_add(&folder, part.size ? "" : ".");
		while (part.size && folder.size < LONGEST_FOLDER)
			if (origin && take_token(&part, "ORIGIN")) {
				buffer_add(&folder, origin);
			} else if (paths->lib_token && take_token(&part, "LIB")) {
				buffer_add(&folder, paths->lib_token);
			} else {
				buffer_add_char(&folder, (char)part.data[0]);
				part = bytes_from(part, 1);
			}
		if (!path_is_remote(buffer_text(&folder)) || (origin && path_is_remote(origin)))
			add_folder(folders, buffer_view(&folder));
	}
}

bool search_path_has_token(const char *folder)
{
	for (const char *at = strchr(folder, '$'); at; at = strchr(at + 1, '$'))
		words_each (name, WORDS("ORIGIN", "LIB", "PLATFORM"))
			if (take_token((struct bytes[]){bytes_of(at)}, *name))
				return true;
	return false;
}
