#include "scan/builds/packages.h"

#include "base/environment.h"
#include "scan/builds/leftovers.h"

#define NVIDIAS_FOLDER "nvidia/cu"

struct survey {
	struct scan *scan;
	struct installed *installed;
	struct names stacks;
	struct buffer key;
};

// With a filter, a member or a part of its folder, the missing half may be the one with the code.
static bool was_read_whole(const struct model *model, const struct placing *placing)
{
	const struct host_file *file = placing->file;
	const struct operand *operand = &model->operands.items[file->operand];
	const struct node *node = file->node;
	if (operand->tally.filtered_out || !file->place)
		return false;
	if (placing->at.archive)
		return strlen(operand->node->name) <= strlen(placing->at.archive->path);
	size_t below_top = strlen(file->place) - strcspn(file->place, "/");
	return operand->is_interpreter ||
	       (node->parent->kind == NODE_FOLDER && strlen(node->name) + 1 >= below_top);
}

// Leaves its key in the survey.
static size_t stack_of(struct survey *survey, const struct placing *placing)
{
	const struct operand *operand = &survey->scan->model.operands.items[placing->file->operand];
	const void *scope = placing->at.archive;
	if (placing->is_packed && survey->scan->options.stacks_wheels && !operand->is_interpreter)
		scope = survey;
	else if (operand->is_interpreter || operand->is_stack)
		scope = operand;
	uintptr_t system[] = {(uintptr_t)scope,
			      scope == survey ? placing->file->format == BINARY_PE : 0};
	survey->key.size = 0;
	buffer_append(&survey->key, BYTES_IN(system));
	if (scope == placing->at.archive)
		buffer_append(&survey->key,
			      bytes_slice(bytes_of(placing->at.path), 0, placing->root_bytes));
	return names_number(&survey->stacks, buffer_view(&survey->key)) + 1;
}

static void copy_plain(struct bytes text, char *into, size_t room)
{
	size_t length = 0;
	while (length < text.size && length + 1 < room &&
	       (is_digit(text.data[length]) || is_letter(text.data[length]) ||
		text.data[length] == '.'))
		length++;
	memcpy(into, text.data, length);
	into[length] = '\0';
}

static void take_version(struct package *package, struct bytes version)
{
	struct bytes release = bytes_split(&version, '+');
	if (!*package->version)
		copy_plain(release, package->version, sizeof(package->version));
	if (!*package->variant)
		copy_plain(version, package->variant, sizeof(package->variant));
}

// The value in "cuda: Optional[str] = '12.8'" or "('cuda_version', '12.5.1')"; empty for None.
static struct bytes value_of(const char *source, const char *name)
{
	for (const char *at = source; (at = strstr(at, name)); at++) {
		const char *after = at + strlen(name);
		bool is_assigned =
			(at == source || at[-1] == '\n') && *after && strchr(" :=", *after);
		if (!is_assigned &&
		    !(at > source + 1 && at[-2] == '(' && text_starts_with(after, "', ")))
			continue;
		after += 1 + strcspn(after + 1, "'\"\n");
		return *after && *after != '\n' ? bytes_until(bytes_of(after + 1), *after)
						: LITERAL("");
	}
	return LITERAL("");
}

// "12.8", or as in names: "128" and "12".
static unsigned cuda_in(struct bytes text, bool *has_minor)
{
	uint64_t major = 0;
	uint64_t minor = 0;
	if (!bytes_take_number(&text, &major) || major > 310)
		return 0;
	*has_minor = major > 31 || (bytes_take(&text, ".") && bytes_take_number(&text, &minor));
	return (unsigned)(major > 31 ? VERSION(major / 10, major % 10)
				     : VERSION(major, MIN(minor, 99)));
}

static void state_cuda(struct package *package, struct bytes text)
{
	if (!package->stated_cuda)
		package->stated_cuda = cuda_in(text, &package->states_minor);
}

static const char *metadata_at(struct survey *survey, const struct placing *placing,
			       const char *folder, const char *name)
{
	AUTO_FREE char *path = string_printf("%.*s%s/%s", (int)placing->root_bytes,
					     placing->at.path, folder, name);
	return installed_metadata(survey->installed, (struct location){placing->at.archive, path})
		       ?: "";
}

static void read_version_file(struct survey *survey, const struct placing *placing,
			      struct package *package)
{
	const struct framework *framework =
		package->framework ?: framework_of_companion(package->project.text);
	if (!framework || !framework->version_file)
		return;
	const char *source = metadata_at(
		survey, placing, package->framework ? framework->package : package->project.text,
		framework->version_file);
	struct bytes version = value_of(source, "__version__");
	take_version(package, bytes_split(&version, '+'));
	state_cuda(package, value_of(source, "cuda"));
	state_cuda(package, value_of(source, "cuda_version"));
	if (bytes_take(&version, "cu"))
		state_cuda(package, version);
	package->is_for_amd = value_of(source, "hip").size;
}

static void read_names(struct package *package)
{
	const char *project = package->project.text;
	if (text_starts_with(package->variant, "cu"))
		state_cuda(package, bytes_of(package->variant + 2));
	words_each (mark, WORDS("-cu", "-cuda"))
		for (const char *at = project; (at = strstr(at, *mark)); at++)
			state_cuda(package, bytes_of(at + strlen(*mark)));
	package->is_for_amd |= text_starts_with(package->variant, "rocm");
}

static void read_info(struct survey *survey, const struct placing *placing, const char *info,
		      struct package *package)
{
	const char *installer = metadata_at(survey, placing, info, "INSTALLER");
	struct bytes metadata = bytes_of(metadata_at(survey, placing, info, "METADATA"));
	dependencies_decode(bytes_split(&metadata, '\n'), &package->requires);
	package->finds_wheels = metadata.size;
	package->installer = text_starts_with(installer, "uv")	    ? INSTALLER_UV
			     : text_starts_with(installer, "conda") ? INSTALLER_CONDA
								    : INSTALLER_PIP;
}

static void describe(struct survey *survey, const struct placing *placing, const char *info,
		     struct package *package)
{
	const struct copy_picker *picker = copy_picker_of(package->project.text);
	AUTO_BUFFER required = {0};
	if (placing->is_packed) {
		dependencies_encode(placing->build->dependencies, &required);
		dependencies_decode(buffer_view(&required), &package->requires);
		package->installer = INSTALLER_PIP;
	} else if (info) {
		read_info(survey, placing, info, package);
	}
	read_version_file(survey, placing, package);
	read_names(package);
	AUTO_FREE char *chosen =
		picker && survey->scan->model.operands.items[placing->file->operand].is_interpreter
			? environment_path(picker->variable)
			: NULL;
	package->chosen_cuda = chosen ? cuda_in(bytes_of(chosen), &(bool){0}) : 0;
}

// Files that no RECORD lists, such as conda's links, join the distribution of their name.
static struct package *package_for(struct survey *survey, const struct placing *placing,
				   const char *title, const char *info)
{
	struct bytes version = bytes_of(title);
	struct project_name project = project_name(bytes_split(&version, ' '));
	size_t stack = stack_of(survey, placing);
	buffer_append(&survey->key, BYTES_IN(project));
	// Two wheels of one project cannot be installed together.
	if (placing->is_packed)
		buffer_append(&survey->key, ADDRESS(placing->build));
	struct package **slot = *project.text ? map_at(&survey->scan->model.packages,
						       buffer_view(&survey->key), NULL)
					      : NULL;
	bool is_new = slot && !*slot;
	if (!slot || (is_new && !(*slot = memory_array(1, sizeof(**slot)))))
		return NULL;
	if (is_new)
		**slot = (struct package){.project = project,
					  .installer = INSTALLER_NONE,
					  .stack = stack,
					  .framework = framework_of_project(project.text)};
	if (is_new || (info && (*slot)->installer == INSTALLER_NONE)) {
		take_version(*slot, version);
		describe(survey, placing, info, *slot);
	}
	return *slot;
}

static void add_library(struct package *package, const char *name)
{
	const struct known_library *known = known_library(name);
	unsigned major = library_name_parse(name).version / 100;
	package->uses_cuda |= known->part != CUDA_PART_NONE;
	package->is_for_amd |= known->job == JOB_ROCM_RUNTIME;
	if (known->job == JOB_CUDA_RUNTIME && major && major < 32)
		package->linked_cuda |= 1U << major;
}

static void add_file(struct survey *survey, const struct placing *placing)
{
	struct node *build = placing->build;
	struct host_file *file = placing->file;
	const struct ownership *ownership = placing->ownership;
	if (!build->package)
		build->package = package_for(survey, placing, build->name,
					     ownership ? ownership->owner.info : NULL);
	struct package *package = build->package;
	if (!package)
		return;
	package->has_code |= file->containers.count || file->problems.count;
	add_library(package, host_file_name(file));
	// From CUDA 13 on, NVIDIA's packages have the version in their folder, and not in their
	// name.
	if (file->place && text_starts_with(file->place, NVIDIAS_FOLDER))
		state_cuda(package, bytes_of(file->place + strlen(NVIDIAS_FOLDER)));
	vector_each (name, &file->needed)
		add_library(package, *name);
	if (!was_read_whole(&survey->scan->model, placing))
		package->stack = 0;
	const struct package *loser = ownership && ownership->rival.title
					      ? package_for(survey, placing, ownership->rival.title,
							    ownership->rival.info)
					      : NULL;
	if (loser && loser != package)
		file->overwriting = (struct overwriting){loser, ownership->is_unclear};
}

// NULL unless the stack has just one.
static const struct package *find_framework(const struct model *model, size_t stack,
					    const struct framework *framework)
{
	const struct package *found = NULL;
	vector_each (other, &model->packages) {
		if ((*other)->stack != stack || (*other)->framework != framework)
			continue;
		if (found)
			return NULL;
		found = *other;
	}
	return found;
}

static void set_base(const struct model *model, struct package *package,
		     const struct framework *framework)
{
	if (package && package->stack && framework && !package->base && !package->framework)
		package->base = find_framework(model, package->stack, framework);
}

void packages_find(struct scan *scan, struct installed *installed, const placing_list *placings)
{
	struct survey survey = {.scan = scan, .installed = installed};
	struct model *model = &scan->model;
	vector_each (placing, placings)
		if (placing->build && (placing->file->cpu || placing->file->unread) &&
		    (placing->build->kind == NODE_DISTRIBUTION ||
		     placing->build->kind == NODE_PYTHON_PACKAGE))
			add_file(&survey, placing);
	names_release(&survey.stacks);
	buffer_release(&survey.key);
	if (memory_ran_out())
		return;
	vector_each (placing, placings)
		vector_each (name, &placing->file->needed)
			if (placing->build)
				set_base(model, placing->build->package,
					 framework_of_library(*name));
	vector_each (each, &model->packages) {
		struct package *package = *each;
		set_base(model, package, framework_of_companion(package->project.text));
		set_base(model, package, framework_of_plugin(package->project.text));
		package->extends_base = package->base;
		for (const struct dependency *pin = package->requires; pin && package->has_code;
		     pin = pin->next)
			set_base(model, package, pin->framework);
	}
	leftovers_find(model);
	unmet_symbols_find(model, &installed->failure);
}
