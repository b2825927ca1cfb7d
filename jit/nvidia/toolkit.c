#include "jit/nvidia/toolkit.h"

#include "base/environment.h"
#include "base/process.h"
#include "scan/python/python.h"

// NVIDIA's wheels use nvidia/cu13/bin from CUDA 13 on, and nvidia/cuda_nvcc/bin before that. In
// the order of their names the later layout comes first.
static char *program_under(const char *nvidia, const char *name)
{
	AUTO(directory_listing_release) directory_listing listing = {0};
	struct error ignored;
	char *found = NULL;
	if (!directory_list(nvidia, &listing, &ignored))
		return NULL;
	vector_each (entry, &listing) {
		AUTO_FREE char *package = found ? NULL : path_join(nvidia, entry->name);
		found = found ? found : program_in(package, name);
	}
	return found;
}

static char *program_from_pip(const char *name)
{
	AUTO(python_imports_release) struct python_imports imports = {0};
	struct error ignored;
	char *found = NULL;
	if (!python_list_imports(PYTHON_COMMAND, &imports, &ignored))
		return NULL;
	// Where several folders hold a part of the package, its members are listed one by one.
	vector_each (import, &imports.all)
		if (!found && text_equal(import->name, "nvidia"))
			found = program_under(import->path, name);
		else if (!found && text_starts_with(import->name, "nvidia."))
			found = program_in(import->path, name);
	return found;
}

char *toolkit_find(const char *name)
{
	AUTO_FREE char *home = environment_path("CUDA_HOME");
	AUTO_FREE char *installed = environment_path("CUDA_PATH");
	AUTO_FREE char *inside = path_join("bin", name);
	if (!inside)
		return NULL;
	char *path = program_on_path(name) ?: program_in(home, inside);
	path = path ?: program_in(installed, inside);
	return path ?: program_from_pip(inside);
}

char *toolkit_find_ptxas(const char *named)
{
	return named ? string_printf("%s", named) : toolkit_find("ptxas");
}

static char *nvlink_beside(const char *ptxas)
{
	AUTO_FREE char *folder = ptxas ? path_parent(ptxas) : NULL;
	return program_in(folder, "nvlink");
}

char *toolkit_find_nvlink(const char *ptxas)
{
	AUTO_FREE char *behind_links = path_resolved(ptxas);
	char *path = nvlink_beside(ptxas);
	path = path ? path : nvlink_beside(behind_links);
	return path ? path : program_on_path("nvlink");
}
