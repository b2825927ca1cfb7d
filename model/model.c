#include "model/model.h"

#include "base/text.h"

#define MOST_PROBLEMS 20 // a file's first few say enough

void host_file_keep_containers(struct host_file *file, size_t count)
{
	const struct container *last = count ? &file->containers.items[count - 1] : NULL;
	size_t entries = last ? last->first_entry + last->entry_count : 0;
	for (size_t i = entries; file->kernels && i < file->entries.count; i++) {
		free(file->kernels[i].items);
		free(file->kernels[i].bodies);
	}
	for (size_t i = entries; file->variables && i < file->entries.count; i++) {
		free(file->variables[i].defined.items);
		free(file->variables[i].undefined.items);
	}
	file->containers.count = count;
	file->entries.count = entries;
}

void host_file_drop_code(struct host_file *file)
{
	host_file_keep_containers(file, 0);
}

void host_file_release(struct host_file *file)
{
	host_file_drop_code(file);
	vector_each (problem, &file->problems) {
		free(problem->section);
		free(problem->message);
	}
	free(file->soname);
	string_list_release(&file->needed);
	free(file->place);
	load_info_release(&file->loading);
	free(file->containers.items);
	free(file->entries.items);
	free(file->kernels);
	free(file->repackings);
	free(file->variables);
	free(file->entries_in_package);
	free(file->problems.items);
	free(file->origin);
	names_release(&file->sections);
	*file = (struct host_file){0};
}

void host_file_list_release(host_file_list *files)
{
	vector_each (file, files)
		host_file_release(file);
	free(files->items);
	*files = (host_file_list){0};
}

void model_release(struct model *model)
{
	vector_each (package, &model->packages) {
		if (*package)
			dependencies_release(&(*package)->requires);
		free(*package);
	}
	map_release(&model->packages);
	host_file_list_release(&model->files);
	host_file_list_release(&model->hosts);
	node_list_release(&model->nodes);
	free(model->operands.items);
	vector_each (environment, &model->environments)
		environment_release(environment);
	free(model->environments.items);
	names_release(&model->kernel_names);
	names_release(&model->left_over);
	*model = (struct model){0};
}

bool host_file_add_container(struct host_file *file, struct container container,
			     struct bytes section)
{
	const struct name *name = names_add(&file->sections, section);
	container.first_entry = (uint32_t)(file->entries.count - container.entry_count);
	container.section = name ? name->text : NULL;
	if (!name || !vector_add(&file->containers, container)) {
		file->entries.count = container.first_entry;
		return false;
	}
	for (size_t i = container.first_entry; i < file->entries.count; i++)
		file->entries.items[i].container = (uint32_t)file->containers.count - 1;
	return true;
}

static void add_problem(struct host_file *file, const struct error *error, const char *section,
			bool is_warning)
{
	struct error more = {.kind = error->kind,
			     .offset = NO_OFFSET,
			     .message = "more problems follow, and are not shown"};
	if (file->problems.count > MOST_PROBLEMS) {
		vector_last(&file->problems)->is_warning &= is_warning;
		return;
	}
	if (file->problems.count == MOST_PROBLEMS) {
		error = &more;
		section = NULL;
	}
	struct problem problem = {.kind = error->kind,
				  .remedy = error->remedy,
				  .offset = error->offset,
				  .section = section && *section ? string_from(bytes_of(section))
								 : NULL,
				  .message = string_from(bytes_of(error->message)),
				  .is_warning = is_warning};
	if (!problem.message || !vector_add(&file->problems, problem)) {
		free(problem.section);
		free(problem.message);
	}
}

void host_file_add_problem(struct host_file *file, const struct error *error, const char *section)
{
	add_problem(file, error, section, false);
}

void host_file_add_warning(struct host_file *file, const struct error *warning)
{
	add_problem(file, warning, NULL, true);
}

static const struct {
	const char *name, *description;
} unread_codes[UNREAD_COUNT] = {
	[UNREAD_NONE] = {"none", ""},
	[UNREAD_HOST_LTO] = {"host-lto", "a host LTO object: its device code is packed away until "
					 "link time; look at the linked file"},
	[UNREAD_NVVM_IR] = {"nvvm-ir", "LTO IR or OptiX IR, which is compiled for a GPU later"},
	[UNREAD_OPTIX_IR] = {"optix-ir", "OptiX IR, which OptiX compiles at run time"},
	[UNREAD_BITCODE] = {"bitcode", "LLVM bitcode for NVIDIA GPUs, which is compiled later"},
};

const char *unread_code_name(enum unread_code unread)
{
	return unread_codes[unread].name;
}

static void warn_of_unknown_kinds(struct host_file *file)
{
	const struct entry *first = NULL;
	size_t count = 0;
	vector_each (entry, &file->entries)
		if (!kind_is_known(entry->target.kind) && !count++)
			first = entry;
	if (!first)
		return;
	AUTO_BUFFER more = {0};
	struct error warning;
	if (count > 1)
		buffer_printf(&more, " (and %zu more)", count - 1);
	error_set(&warning, ERROR_UNSUPPORTED, first->offset,
		  "an entry of unknown kind %#x%s may hide code, so the list of targets may be "
		  "incomplete",
		  first->target.kind, buffer_text(&more));
	host_file_add_warning(file, &warning);
}

void host_file_warn_of_hidden_code(struct host_file *file)
{
	struct error warning;
	warn_of_unknown_kinds(file);
	if (!file->unread)
		return;
	error_set(&warning, ERROR_UNSUPPORTED, NO_OFFSET, "cannot tell the targets of %s",
		  unread_codes[file->unread].description);
	host_file_add_warning(file, &warning);
}

const char *host_file_name(const struct host_file *file)
{
	return path_base_name(file->place ? file->place : file->node->name);
}

bool host_file_has_errors(const struct host_file *file)
{
	vector_each (problem, &file->problems)
		if (!problem->is_warning)
			return true;
	return false;
}

bool host_file_has_loadable(const struct host_file *file)
{
	vector_each (container, &file->containers)
		if (container_is_loadable(container))
			return true;
	return false;
}

void tally_add(struct tally *into, const struct tally *more)
{
	into->files += more->files;
	into->host_binaries += more->host_binaries;
	into->has_rocm |= more->has_rocm;
	into->calls_cuda |= more->calls_cuda;
	into->compiler = into->compiler ? into->compiler : more->compiler;
	into->snapshots_set_aside += more->snapshots_set_aside;
	into->archives_set_aside += more->archives_set_aside;
	into->platforms_set_aside += more->platforms_set_aside;
	into->filtered_out += more->filtered_out;
	into->package_bytes += more->package_bytes;
	into->disk_bytes += more->disk_bytes;
}

bool model_is_complete(const struct model *model)
{
	vector_each (file, &model->files)
		if (file->problems.count)
			return false;
	return true;
}

bool model_has_errors(const struct model *model)
{
	vector_each (file, &model->files)
		if (host_file_has_errors(file))
			return true;
	return false;
}

bool model_has_device_code(const struct model *model)
{
	vector_each (file, &model->files)
		if (file->entries.count)
			return true;
	return false;
}

uint64_t model_package_bytes(const struct model *model)
{
	uint64_t bytes = 0;
	vector_each (operand, &model->operands)
		bytes += operand->tally.package_bytes;
	return bytes;
}

unsigned model_lacks(const struct model *model)
{
	unsigned lacks = 0;
	vector_each (file, &model->files)
		lacks |= file->lacks;
	return lacks;
}

const char *placement_name(enum placement placement)
{
	static const char *const names[PLACEMENT_COUNT] = {"registered",  "stray",    "loose",
							   "relocatable", "embedded", "offloaded"};
	return names[placement];
}

bool container_has_kind(const struct host_file *file, const struct container *container,
			unsigned kind)
{
	entries_each (entry, file, container)
		if (entry->target.kind == kind)
			return true;
	return false;
}

bool container_has_target(const struct host_file *file, const struct container *container,
			  struct target target)
{
	entries_each (entry, file, container)
		if (target_equal(entry->target, target))
			return true;
	return false;
}

bool container_may_be_linked(const struct host_file *file, const struct container *container)
{
	return container->placement == PLACED_REGISTERED &&
	       container_has_kind(file, container, KIND_CUBIN) &&
	       !container_has_kind(file, container, KIND_PTX);
}

uint64_t stored_hash_of(const struct host_file *file, const struct entry *entry)
{
	return file->kernels && !entry_is_readable_code(entry)
		       ? file->kernels[entry - file->entries.items].other_hash
		       : 0;
}

const struct kernel_set *kernels_of(const struct host_file *file, const struct entry *entry)
{
	const struct kernel_set *set =
		file->kernels ? &file->kernels[entry - file->entries.items] : NULL;
	return set && set->detail != DETAIL_NONE ? set : NULL;
}
