#include "scan/environment/releases.h"

#include "scan/host/release_text.h"
#include "scan/python/python.h"

// "libnvrtc.so.12.9.86". With two numbers it may be a soname, which all of CUDA 11 shares.
static unsigned release_in_name(struct file_system *system, const char *path)
{
	AUTO_FREE char *real = file_system_real_path(system, path);
	struct library_name name = library_name_parse(real ? real : "");
	return name.numbers > 2 ? name.version : 0;
}

// NVIDIA's wheels give their libraries only the sonames. The major version tells whose it is.
static unsigned release_in_metadata(struct file_system *system, const struct object *object)
{
	const char *wheel = known_library(object_name(object))->wheel;
	AUTO(string_list_release) string_list names = {0};
	size_t length = site_folder_length(object->path);
	AUTO_FREE char *site = memory_string(object->path, length);
	unsigned major = library_name_parse(object_name(object)).version / 100;
	if (!wheel || !site || !length || !text_starts_with(object->path + length, "/nvidia/"))
		return 0;
	file_system_list(system, site, &names);
	vector_each (name, &names) {
		unsigned release = release_at(bytes_from(bytes_of(*name), strcspn(*name, "-") + 1));
		if (text_starts_with(project_name(bytes_until(bytes_of(*name), '-')).text, wheel) &&
		    text_ends_with(*name, ".dist-info") && release / 100 == major)
			return release;
	}
	return 0;
}

// A compiler works only with the parts of its own release, which are named for it.
static unsigned release_of_parts(struct file_system *system, const struct object *object)
{
	AUTO(string_list_release) string_list names = {0};
	const char *const *parts = known_library(object_name(object))->late_parts;
	AUTO_FREE char *folder = parts ? path_parent(object->path) : NULL;
	unsigned release = 0;
	if (folder)
		file_system_list(system, folder, &names);
	vector_each (name, &names) {
		struct library_name part = library_name_parse(*name);
		unsigned named =
			part.numbers > 1 && library_name_is_any(&part, parts) ? part.version : 0;
		if (named && release && named != release)
			return 0;
		release = named ? named : release;
	}
	return release;
}

unsigned release_by_names(struct file_system *system, const struct object *object)
{
	return release_in_name(system, object->path)
		       ?: release_in_metadata(system, object) ?: release_of_parts(system, object);
}
