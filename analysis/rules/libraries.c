#include "analysis/rules/libraries.h"

// The user may go by the path that we show, too.
static bool is_named_by(const word_list *globs, const struct host_file *file,
			const word_list *names)
{
	vector_each (glob, globs) {
		vector_each (name, names)
			if (text_matches_tail(*glob, *name))
				return true;
		if (node_matches(file->node, *glob))
			return true;
	}
	return false;
}

bool package_is_named_by(const word_list *globs, const struct package *package)
{
	vector_each (glob, globs)
		if (package &&
		    (text_matches(*glob, package->project.text) ||
		     text_equal(project_name(bytes_of(*glob)).text, package->project.text)))
			return true;
	return false;
}

struct library library_of(const struct host_file *file, const word_list *dispatching,
			  const word_list *optional)
{
	const char *place = file->place ? file->place : "";
	AUTO_FREE char *archive =
		file->node->in_static_library ? string_from(path_folder(place)) : NULL;
	const char *given[] = {place, file->soname ? file->soname : "", archive ? archive : ""};
	word_list names = {given, COUNT_OF(given), 0};
	const struct known_library *known = known_library("");
	vector_each (name, &names)
		if (!host_file_is_bare_cubin(file) && !known->rule && !known->optional_because)
			known = known_library(*name);
	struct library library = {known->rule, known->is_nvidias, false, known->optional_because};
	if (is_named_by(dispatching, file, &names))
		library.rule = RULE_DISPATCHING;
	library.is_optional_by_user = is_named_by(optional, file, &names) ||
				      package_is_named_by(optional, host_file_package(file));
	return library;
}

const struct framework *framework_of_file(const struct host_file *file)
{
	const struct framework *framework =
		framework_of_library(file->soname ? file->soname : host_file_name(file));
	vector_each (name, &file->needed)
		framework = framework ? framework : framework_of_library(*name);
	const struct package *package = host_file_package(file);
	return framework ?: package && package->framework ? package->framework : NULL;
}
