#include "scan/environment/environments.h"

#include "scan/environment/compilers.h"
#include "scan/environment/links.h"

struct survey {
	struct objects objects;
	struct search_paths paths;
	struct sites sites;
	struct link_recorder recorder;
};

static void survey_release(struct survey *survey)
{
	link_recorder_release(&survey->recorder);
	sites_release(&survey->sites);
	search_paths_release(&survey->paths);
	objects_release(&survey->objects);
}

// The driver takes any number but 0 for a yes.
static const char *first_set(const struct file_system *system, const char *const names[static 2])
{
	for (size_t i = 0; i < 2; i++) {
		AUTO_FREE char *value = file_system_variable(system, names[i]);
		if (value && strtol(value, NULL, 10))
			return names[i];
	}
	return NULL;
}

static struct jit_settings jit_settings_of(const struct file_system *system)
{
	static const char *const disabling[] = {"CUDA_DISABLE_PTX_JIT", "CUDA_DISABLE_JIT"};
	static const char *const forcing[] = {"CUDA_FORCE_PTX_JIT", "CUDA_FORCE_JIT"};
	return (struct jit_settings){first_set(system, disabling), first_set(system, forcing)};
}

struct jit_settings jit_settings_here(void)
{
	return jit_settings_of(&(struct file_system){0});
}

char *path_in_root(const char *root, const char *path)
{
	AUTO(file_system_release) struct file_system system = {.root = root};
	AUTO_WHEREABOUTS found = {0};
	size_t length = strlen(root) - text_ends_with(root, "/");
	bool is_on_disk = !strncmp(path, root, length) && path[length] == '/';
	file_system_find(&system, is_on_disk ? path + length : path, &found);
	return string_from(buffer_view(&found.path));
}

static void load(struct survey *survey, struct object *root)
{
	const struct environment *environment = survey->objects.environment;
	const struct node *operand =
		survey->objects.model->operands.items[environment->operand].node;
	AUTO(loader_release)
	struct loader loader = {.objects = &survey->objects,
				.paths = &survey->paths,
				.site = site_of(&survey->sites, root->path),
				.is_followed = root->node->parent == operand};
	size_t index = loader_run(&loader, root);
	if (index != NOT_FOUND)
		links_record(&survey->recorder, &loader, index);
}

// A library may rely on the search paths of what loads it, so it is loaded by itself only if
// nothing else loads it, or another copy in its place.
static void load_all(struct survey *survey)
{
	struct objects *objects = &survey->objects;
	AUTO(names_release) struct names needed = {0};
	AUTO_BUFFER room = {0};
	for (size_t i = 0; i < objects->scanned; i++)
		vector_each (name, &objects->all.items[i]->file->needed)
			names_add(&needed, loader_key(*name, &room));
	for (int is_last_round = 0; is_last_round <= 1; is_last_round++)
		for (size_t i = 0; i < objects->scanned; i++) {
			struct object *object = objects->all.items[i];
			const char *name = object_name(object);
			if (!object->is_loaded && !object->is_shadowed &&
			    (is_last_round || (!cuda_part_of(name) &&
					       !names_find(&needed, loader_key(name, &room)))))
				load(survey, object);
		}
}

static void take_remarks(const struct python_imports *python, struct environment *environment)
{
	vector_each (remark, &python->remarks)
		vector_add(
			&environment->remarks,
			(struct remark){remark->kind,
					environment_keep(environment, bytes_of(remark->path)),
					environment_keep(environment, bytes_of(remark->detail))});
}

static void settle(const struct scan_options *options, const struct objects *objects,
		   input_list *outside)
{
	vector_each (each, &objects->all) {
		const struct object *object = *each;
		object->file->may_not_load = object->may_be_loaded && !object->is_loaded;
		object->file->is_shadowed =
			object->is_shadowed && !object->is_loaded && !object->may_be_loaded;
		if (object->is_loaded && !object_is_scanned(object) && object->disk_path &&
		    cuda_part_of(object_name(object)) != CUDA_PART_DRIVER &&
		    !node_is_excluded(options, object->node))
			vector_add(outside,
				   (struct input){.node = object->node,
						  .store = store_on_disk(object->node->path),
						  .operand = objects->environment->operand});
	}
}

static void report_failure(const struct objects *objects, input_list *outside)
{
	const struct file_system *system = &objects->system;
	struct model *model = objects->model;
	struct input input = {.operand = objects->environment->operand};
	if (!system->failed_path || !(input.fault = memory_array(1, sizeof(*input.fault))))
		return;
	*input.fault = system->failure;
	input.node = node_add(&model->nodes, model->operands.items[input.operand].node, NODE_FILE,
			      system->failed_path);
	if (!input.node || !vector_add(outside, input))
		free(input.fault);
}

// What NVIDIA's container toolkit reads in an image.
static void examine_image(struct file_system *system, struct environment *environment)
{
	AUTO(string_list_release) string_list names = {0};
	AUTO_FREE char *requirement = file_system_variable(system, "NVIDIA_REQUIRE_CUDA");
	AUTO_FREE char *is_off = file_system_variable(system, "NVIDIA_DISABLE_REQUIRE");
	if (requirement && !(is_off && strchr("1tT", *is_off)))
		environment->requirement = environment_keep(environment, bytes_of(requirement));
	file_system_list(system, COMPAT_FOLDER, &names);
	vector_each (name, &names) {
		AUTO_FREE char *path = path_join(COMPAT_FOLDER, *name);
		if (path && compat_branch(path))
			environment->compat =
				(struct compat){environment_keep(environment, bytes_of(path)),
						compat_branch(path), false};
	}
}

static void add_environment(const struct scan_options *options, struct model *model, size_t operand,
			    struct file_system system, input_list *outside)
{
	struct environment environment = {.operand = operand,
					  .is_live = file_system_is_live(&system),
					  .is_image = system.image,
					  .jit = jit_settings_of(&system)};
	AUTO(survey_release)
	struct survey survey = {
		.objects = {.system = system, .model = model, .environment = &environment}};
	survey.sites.objects = survey.recorder.objects = &survey.objects;
	survey.recorder.paths = &survey.paths;
	if (model->operands.items[operand].is_interpreter) {
		survey.sites.python = options->python;
		take_remarks(options->python, &environment);
		site_of(&survey.sites, "");
	}
	objects_start(&survey.objects);
	search_paths_read(&survey.objects.system, &survey.paths);
	if (system.image)
		examine_image(&survey.objects.system, &environment);
	load_all(&survey);
	// One module that is followed does not bring in all of its Python.
	bool is_whole =
		survey.sites.python || system.image || model->operands.items[operand].is_root;
	compilers_find(&survey.objects, is_whole ? &survey.sites : NULL);
	settle(options, &survey.objects, outside);
	report_failure(&survey.objects, outside);
	if (!vector_add(&model->environments, environment))
		environment_release(&environment);
}

void environments_find(const struct scan_options *options, const listing_list *images,
		       struct model *model, input_list *outside)
{
	for (size_t index = 0; index < model->operands.count; index++) {
		const struct operand *operand = &model->operands.items[index];
		if (operand->is_interpreter)
			add_environment(options, model, index, (struct file_system){0}, outside);
		else if (options->follows || options->root)
			add_environment(options, model, index,
					(struct file_system){.root = options->root}, outside);
		vector_each (image, images)
			if (node_above(image->archive, NODE_OPERAND) == operand->node)
				add_environment(options, model, index,
						(struct file_system){.image = image}, outside);
	}
}
