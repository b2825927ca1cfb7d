#include "scan/environment/search_paths.h"

#include "base/environment.h"

#define MOST_CONFIGURATION_FILES 256 // they may include each other
#define MOST_FOLDERS 1024	     // in one list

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
	string_list *folders;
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
	AUTO_BUFFER text = {0};
	if (configuration->files++ >= MOST_CONFIGURATION_FILES ||
	    !file_system_read(configuration->system, path, &text))
		return;
	for (struct bytes rest = buffer_view(&text); rest.size;) {
		struct bytes line = text_trim(bytes_until(bytes_split(&rest, '\n'), '#'));
		if (bytes_u8(line, 0) == '/')
			add_folder(configuration->folders, text_trim(bytes_until(line, '=')));
		else if (bytes_take(&line, "include") && is_space(bytes_u8(line, 0)))
			while ((line = text_trim(line)).size)
				include(configuration, path, bytes_split(&line, ' '));
	}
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
	split_variable(system, "LD_PRELOAD", ": ", &paths->preloads);
	split_variable(system, "LD_LIBRARY_PATH", ":;", &paths->library_path);
	paths->library_variable = file_system_variable(system, "LD_LIBRARY_PATH");
	read_configuration(&(struct configuration){system, &paths->system, 0}, "/etc/ld.so.conf");
	array_each (folder, defaults)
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
}

void search_path_expand(const char *list, const char *origin, string_list *folders)
{
	AUTO_BUFFER folder = {0};
	for (struct bytes rest = bytes_of(list); rest.size;) {
		struct bytes part = bytes_split(&rest, ':');
		folder.size = 0;
		if (bytes_take(&part, "$ORIGIN") || bytes_take(&part, "${ORIGIN}"))
			buffer_add(&folder, origin);
		else if (!part.size)
			buffer_add(&folder, ".");
		buffer_append(&folder, part);
		if (!path_is_remote(buffer_text(&folder)) || path_is_remote(origin))
			add_folder(folders, buffer_view(&folder));
	}
}
