#include "scan/environment/compilers.h"

#include "scan/environment/releases.h"
#include "scan/host/release_text.h"

static unsigned release_in_file(struct file_system *system, const char *path)
{
	AUTO_WATCHED_FILE file = {0};
	return watched_file_open(system, path, &file) ? release_in_program(&file.source) : 0;
}

// The text comes last, since it must be searched for.
static unsigned release_of_library(struct file_system *system, const struct object *object)
{
	unsigned release = object->file->compiler_release ?: release_by_names(system, object);
	return release || !object->disk_path ? release : release_in_file(system, object->disk_path);
}

static bool is_linked(const struct environment *environment, const struct object *object)
{
	vector_each (link, &environment->links)
		if (link->library == object->node)
			return true;
	return false;
}

static void find_libraries(struct objects *objects, const struct known_compiler *compiler)
{
	vector_each (each, &objects->all) {
		const struct object *object = *each;
		if (!object->is_loaded || compiler_of_library(object_name(object)) != compiler)
			continue;
		bool linked = is_linked(objects->environment, object);
		if (linked || object->is_importable)
			vector_add(&objects->environment->compilers,
				   (struct compiler){
					   .kind = compiler,
					   .node = object->node,
					   .release = release_of_library(&objects->system, object),
					   .is_linked = linked,
					   .below_sm = UINT32_MAX});
	}
}

// False if there is no such file.
static bool examine_program(struct objects *objects, const char *path, struct compiler *compiler)
{
	struct model *model = objects->model;
	AUTO_WHEREABOUTS found = {0};
	if (!path || !file_system_find(&objects->system, path, &found))
		return false;
	const struct object *object = object_at(objects, path);
	// It may be a script that calls the real one.
	compiler->node =
		object ? object->node
		       : node_add(&model->nodes,
				  model->operands.items[objects->environment->operand].node,
				  NODE_FILE, buffer_text(&found.path));
	if (!objects->system.image)
		compiler->release = release_in_file(&objects->system, buffer_text(&found.path));
	else if (object)
		compiler->release = object->file->compiler_release;
	return compiler->node;
}

// A new string; NULL if the package lacks it.
static char *find_program(struct file_system *system, const char *package,
			  const struct packaged_program *program)
{
	AUTO_WHEREABOUTS found = {0};
	words_each (inside, program->paths) {
		char *path = string_printf("%s/%s" PROGRAM_SUFFIX, package, *inside);
		if (path && file_system_find(system, path, &found))
			return path;
		free(path);
	}
	return NULL;
}

static uint32_t second_program_from(const char *source, const struct known_compiler *known)
{
	uint64_t sm;
	const char *function = strstr(source, known->choosing_function);
	const char *test = function ? strstr(function, "if arch ") : NULL;
	struct bytes rest = bytes_of(test ? test : "");
	bool is_limit = bytes_take(&rest, "if arch >= ") || bytes_take(&rest, "if arch < ");
	return is_limit && bytes_take_number(&rest, &sm) && sm < 1000 ? (uint32_t)sm
								      : known->programs[1].from_sm;
}

static void find_programs(struct objects *objects, const char *package,
			  const struct known_compiler *known)
{
	struct file_system *system = &objects->system;
	AUTO_FREE char *first = find_program(system, package, &known->programs[0]);
	AUTO_FREE char *second = find_program(system, package, &known->programs[1]);
	AUTO_FREE char *path = path_join(package, known->source);
	AUTO_BUFFER source = {0};
	if (path)
		file_system_read(system, path, &source);
	bool is_old = strstr(buffer_text(&source), known->old_sign);
	uint32_t limits[] = {known->programs[0].from_sm,
			     second ? second_program_from(buffer_text(&source), known) : UINT32_MAX,
			     UINT32_MAX};
	for (size_t i = 0; i < 1U + (second != NULL); i++) {
		struct compiler compiler = {.kind = known,
					    .is_linked = true,
					    .from_sm = limits[i],
					    .below_sm = limits[i + 1],
					    .variable = is_old ? known->programs[i].old_variable
							       : known->programs[i].variable};
		AUTO_FREE char *chosen = file_system_variable(system, compiler.variable);
		// The package falls back on its own where the variable names no file.
		compiler.is_from_variable = examine_program(objects, chosen, &compiler);
		if (compiler.is_from_variable ||
		    examine_program(objects, i ? second : first, &compiler))
			vector_add(&objects->environment->compilers, compiler);
	}
}

void compilers_find(struct objects *objects, const struct sites *sites)
{
	vector_each (known, &all_compilers) {
		find_libraries(objects, known);
		for (size_t i = 0; known->package && sites && i < sites->all.count; i++) {
			AUTO_FREE char *package =
				site_find_package(sites, sites->all.items[i], known->package);
			if (package)
				find_programs(objects, package, known);
		}
	}
}
