#include "scan/environment/compilers.h"

#include "model/cuda_library.h"
#include "scan/host/release_text.h"

#define OLDEST_TRITON_GPU 70
#define USUAL_SECOND_PTXAS_FROM 100

static const struct library_compiler {
	enum compiler_kind kind;
	const char *stem, *wheel;
} library_compilers[] = {
	{COMPILER_NVRTC, "nvrtc", "nvidia_cuda_nvrtc"},
	{COMPILER_NVJITLINK, "nvJitLink", "nvidia_nvjitlink"},
};

static unsigned release_in_file(struct file_system *system, const char *path)
{
	AUTO_WATCHED_FILE file = {0};
	return watched_file_open(system, path, &file) ? release_in_program(&file.source) : 0;
}

// "libnvrtc.so.12.9.86". With two numbers it may be a soname, which all of CUDA 11 shares.
static unsigned release_in_name(struct file_system *system, const char *path)
{
	AUTO_FREE char *real = file_system_real_path(system, path);
	const char *name = real ? path_base_name(real) : "";
	return text_matches("*.so.*.*.*", name) ? release_at(bytes_of(strstr(name, ".so.") + 4))
						: 0;
}

// 12 for libnvrtc.so.12 and for nvrtc64_120_0.dll.
static uint64_t major_in_name(const char *name)
{
	const char *version = name + strcspn(name, "._");
	struct bytes digits = bytes_slice(bytes_of(version), strcspn(version, "0123456789"), 2);
	uint64_t major;
	return bytes_take_number(&digits, &major) ? major : 0;
}

// NVIDIA's wheels give their libraries only the sonames. The major version tells whose it is.
static unsigned release_in_metadata(struct file_system *system, const struct object *object,
				    const char *wheel)
{
	AUTO(string_list_release) string_list names = {0};
	size_t length = site_folder_length(object->path);
	AUTO_FREE char *site = memory_string(object->path, length);
	uint64_t major = major_in_name(object_name(object));
	if (!site || !length || !text_starts_with(object->path + length, "/nvidia/"))
		return 0;
	file_system_list(system, site, &names);
	vector_each (name, &names) {
		unsigned release = release_at(bytes_from(bytes_of(*name), strcspn(*name, "-") + 1));
		if (text_starts_with(*name, wheel) && text_ends_with(*name, ".dist-info") &&
		    release / 100 == major)
			return release;
	}
	return 0;
}

// NVRTC works only with the built-ins of its own release, which are named for it.
static unsigned release_of_builtins(struct file_system *system, const struct object *object)
{
	AUTO(string_list_release) string_list names = {0};
	AUTO_FREE char *folder = path_parent(object->path);
	unsigned release = 0;
	if (folder)
		file_system_list(system, folder, &names);
	vector_each (name, &names) {
		struct bytes rest = bytes_of(*name);
		unsigned named = bytes_take(&rest, "libnvrtc-builtins.so.") ? release_at(rest) : 0;
		if (named && release && named != release)
			return 0;
		release = named ? named : release;
	}
	return release;
}

// The text comes last, since it must be searched for.
static unsigned release_of_library(struct file_system *system, const struct object *object,
				   const struct library_compiler *compiler)
{
	unsigned release = object->file->compiler_release;
	if (!release)
		release = release_in_name(system, object->path);
	if (!release)
		release = release_in_metadata(system, object, compiler->wheel);
	if (!release && compiler->kind == COMPILER_NVRTC)
		release = release_of_builtins(system, object);
	return release || !object->disk_path ? release : release_in_file(system, object->disk_path);
}

static bool is_linked(const struct environment *environment, const struct object *object)
{
	vector_each (link, &environment->links)
		if (link->library == object->node)
			return true;
	return false;
}

static void find_libraries(struct objects *objects, const struct library_compiler *compiler)
{
	vector_each (each, &objects->all) {
		const struct object *object = *each;
		if (!object->is_loaded || !shared_library_is(object_name(object), compiler->stem))
			continue;
		bool linked = is_linked(objects->environment, object);
		if (linked || object->is_importable)
			vector_add(&objects->environment->compilers,
				   (struct compiler){.kind = compiler->kind,
						     .node = object->node,
						     .release = release_of_library(
							     &objects->system, object, compiler),
						     .is_linked = linked,
						     .below_sm = UINT32_MAX});
	}
}

// False if there is no such file.
static bool examine_ptxas(struct objects *objects, const char *path, struct compiler *compiler)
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

// Triton falls back on its own where the variable names no file.
static void add_ptxas(struct objects *objects, const char *own, struct compiler compiler)
{
	AUTO_FREE char *chosen = file_system_variable(&objects->system, compiler.variable);
	compiler.kind = COMPILER_TRITON_PTXAS;
	compiler.is_linked = true;
	compiler.is_from_variable = examine_ptxas(objects, chosen, &compiler);
	if (compiler.is_from_variable || examine_ptxas(objects, own, &compiler))
		vector_add(&objects->environment->compilers, compiler);
}

// The limit has moved between releases, so it is read from Triton's source.
static uint32_t second_ptxas_from(struct file_system *system, const char *triton)
{
	AUTO_FREE char *path = path_join(triton, "backends/nvidia/compiler.py");
	AUTO_BUFFER source = {0};
	uint64_t sm;
	const char *function = path && file_system_read(system, path, &source)
				       ? strstr(buffer_text(&source), "def get_ptxas(")
				       : NULL;
	const char *test = function ? strstr(function, "if arch ") : NULL;
	struct bytes rest = bytes_of(test ? test : "");
	bool is_limit = bytes_take(&rest, "if arch >= ") || bytes_take(&rest, "if arch < ");
	return is_limit && bytes_take_number(&rest, &sm) && sm < 1000 ? (uint32_t)sm
								      : USUAL_SECOND_PTXAS_FROM;
}

static void find_tritons(struct objects *objects, const char *triton)
{
	AUTO_WHEREABOUTS found = {0};
	AUTO_FREE char *current = path_join(triton, "backends/nvidia/bin/ptxas" PROGRAM_SUFFIX);
	AUTO_FREE char *old = path_join(triton, "third_party/cuda/bin/ptxas" PROGRAM_SUFFIX);
	AUTO_FREE char *second =
		path_join(triton, "backends/nvidia/bin/ptxas-blackwell" PROGRAM_SUFFIX);
	if (!current || !old || !second)
		return;
	uint32_t limit = file_system_find(&objects->system, second, &found)
				 ? second_ptxas_from(&objects->system, triton)
				 : UINT32_MAX;
	add_ptxas(objects, file_system_find(&objects->system, old, &found) ? old : current,
		  (struct compiler){.from_sm = OLDEST_TRITON_GPU,
				    .below_sm = limit,
				    .variable = "TRITON_PTXAS_PATH"});
	if (limit != UINT32_MAX)
		add_ptxas(objects, second,
			  (struct compiler){.from_sm = limit,
					    .below_sm = UINT32_MAX,
					    .variable = "TRITON_PTXAS_BLACKWELL_PATH"});
}

void compilers_find(struct objects *objects, const site_map *sites)
{
	array_each (compiler, library_compilers)
		find_libraries(objects, compiler);
	vector_each (site, sites)
		if ((*site)->triton)
			find_tritons(objects, (*site)->triton);
}
