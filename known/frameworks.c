#include "known/frameworks.h"

#include "base/memory.h"
#include "known/cuda_releases.h"

static const struct framework frameworks[] = {
	{
		.name = "PyTorch",
		.projects = WORDS("torch"),
		.package = "torch",
		.libraries = WORDS("torch*", "c10*", "caffe2_gpu"),
		.targets_variable = "TORCH_CUDA_ARCH_LIST",
		.library_folder = "lib",
		.first_libraries =
			WORDS("libtorch_global_deps.so", "libtorch_python.so", "torch_python.dll"),
		.preloads = {{"_preload_cuda_deps(err)", NULL},
			     {"_preload_cuda_deps(\"nvjitlink\"", WORDS("nvrtc", "nvjitlink")}},
		.spans = {{{37}, 0, VERSION(2, 1), "2.0.1", VERSION(11, 0)},
			  {{50, 52, 60, 61}, 0, VERSION(2, 8), "2.7.1", VERSION(12, 0)},
			  {{70}, 0, VERSION(2, 11), "2.10.0", VERSION(12, 0)},
			  {{90}, VERSION(2, 1), 0, NULL, 0},
			  {{100, 103, 120}, VERSION(2, 8), 0, NULL, 0}},
	},
	{.name = "TensorFlow", .projects = WORDS("tensorflow")},
	{.name = "JAX", .projects = WORDS("jax", "jaxlib")},
	{.name = "Paddle", .projects = WORDS("paddlepaddle-gpu")},
};

const struct frameworks all_frameworks = {frameworks, COUNT_OF(frameworks)};

const struct framework *framework_of_library(const char *path)
{
	struct library_name name = library_name_parse(path);
	array_each (framework, frameworks)
		if (library_name_is_any(&name, framework->libraries))
			return framework;
	return NULL;
}

// As pip compares names: without case, and with "_" and "." as "-".
const struct framework *framework_of_project(struct bytes name)
{
	char plain[64] = "";
	for (size_t i = 0; i < MIN(name.size, sizeof(plain) - 1); i++)
		plain[i] =
			to_lower(name.data[i] == '_' || name.data[i] == '.' ? '-' : name.data[i]);
	array_each (framework, frameworks)
		if (stem_is_any(plain, framework->projects))
			return framework;
	return NULL;
}

const struct gpu_span *framework_span(const struct framework *framework, uint32_t sm)
{
	array_each (span, framework->spans)
		array_each (served, span->sms)
			if (*served == sm)
				return span;
	return NULL;
}
