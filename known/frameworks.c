#include "known/frameworks.h"

#include "base/memory.h"
#include "known/cuda_releases.h"

static const struct framework frameworks[] = {
	{
		.name = "PyTorch",
		.projects = WORDS("torch"),
		.companions = WORDS("torchvision", "torchaudio"),
		.for_cuda = "torch",
		.index = "https://download.pytorch.org/whl/",
		.package = "torch",
		.symbols =
			WORDS("3c10", "2at", "5torch", "6caffe2", "aoti_torch_", "torch_", "THP"),
		.version_file = "version.py",
		.libraries = WORDS("torch*", "c10*", "caffe2_gpu"),
		.targets_variable = "TORCH_CUDA_ARCH_LIST",
		.library_folder = "lib",
		.first_libraries =
			WORDS("libtorch_global_deps.so", "libtorch_python.so", "torch_python.dll"),
		.preloads = {{"_preload_cuda_deps(err)", NULL},
			     {"_preload_cuda_deps(\"nvjitlink\"", WORDS("nvrtc", "nvjitlink")}},
		.spans = {{{37}, 0, VERSION(2, 1)},
			  {{50, 52, 60, 61}, 0, VERSION(2, 8)},
			  {{70}, 0, VERSION(2, 11)},
			  {{75, 80, 86, 89}, 0, 0},
			  {{90}, VERSION(2, 1), 0},
			  {{100, 103, 120}, VERSION(2, 8), 0}},
		.releases = {{NULL, VERSION(99, 0), VERSION(13, 0), "cu130"},
			     {"2.10.0", VERSION(2, 10), VERSION(12, 0), "cu128"},
			     {"2.7.1", VERSION(2, 7), VERSION(12, 0), "cu126"},
			     {"2.0.1", VERSION(2, 0), VERSION(11, 0), "cu117"}},
	},
	{
		.name = "TensorFlow",
		.projects = WORDS("tensorflow"),
		.cpu_projects = WORDS("tensorflow-cpu", "tensorflow-intel"),
		.for_cuda = "tensorflow[and-cuda]",
		.cpu_build = CPU_BUILD_BESIDE_FRAMEWORK,
		.package = "tensorflow",
		.libraries = WORDS("tensorflow_framework", "tensorflow_cc"),
		.symbols = WORDS("10tensorflow", "3tsl"),
		.version_file = "python/platform/build_info.py",
	},
	{
		.name = "JAX",
		.projects = WORDS("jax", "jaxlib"),
		.plugins = WORDS("jax-cuda*", "jax-rocm*"),
		.for_cuda = "jax[cuda12]",
		.cpu_build = CPU_BUILD_BESIDE_FRAMEWORK,
		.package = "jaxlib",
	},
	{
		.name = "Paddle",
		.projects = WORDS("paddlepaddle-gpu"),
		.cpu_projects = WORDS("paddlepaddle"),
		.for_cuda = "paddlepaddle-gpu",
		.cpu_build = CPU_BUILD_BESIDE_FRAMEWORK,
		.package = "paddle",
		.libraries = WORDS("paddle", "phi", "phi_*"),
		.symbols = WORDS("6paddle", "3phi"),
		.version_file = "version/__init__.py",
	},
	{.name = "CuPy", .projects = WORDS("cupy", "cupy-cuda*"), .package = "cupy"},
	{
		.name = "ONNX Runtime",
		.projects = WORDS("onnxruntime-gpu"),
		.cpu_projects = WORDS("onnxruntime"),
		.for_cuda = "onnxruntime-gpu",
		.cpu_build = CPU_BUILD_BESIDE_KERNELS,
		.package = "onnxruntime",
		.version_file = "capi/build_and_package_info.py",
	},
};

// By bitsandbytes/cextension.py.
static const struct copy_picker copy_pickers[] = {
	{"bitsandbytes", VERSION(0, 50), "BNB_CUDA_VERSION"}};

const struct frameworks all_frameworks = {frameworks, COUNT_OF(frameworks)};

const struct framework *framework_of_library(const char *path)
{
	struct library_name name = library_name_parse(path);
	array_each (framework, frameworks)
		if (library_name_is_any(&name, framework->libraries))
			return framework;
	return NULL;
}

const struct framework *framework_of_project(const char *project)
{
	array_each (framework, frameworks)
		if (stem_is_any(project, framework->projects) ||
		    stem_is_any(project, framework->cpu_projects))
			return framework;
	return NULL;
}

const struct framework *framework_of_companion(const char *project)
{
	array_each (framework, frameworks)
		if (stem_is_any(project, framework->companions))
			return framework;
	return NULL;
}

const struct framework *framework_of_plugin(const char *project)
{
	array_each (framework, frameworks)
		if (stem_is_any(project, framework->plugins))
			return framework;
	return NULL;
}

const struct copy_picker *copy_picker_of(const char *project)
{
	array_each (picker, copy_pickers)
		if (text_equal(picker->project, project))
			return picker;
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

bool span_has(const struct gpu_span *span, unsigned release)
{
	return release >= span->added_in && (!span->dropped_in || release < span->dropped_in);
}

// A mangled name may start with the marks of a virtual table or a type, of nesting, and of const.
bool framework_owns_symbol(const struct framework *framework, const char *symbol)
{
	if (text_starts_with(symbol, "_Z"))
		symbol += 2 + strspn(symbol + 2, "TVISNKRO");
	words_each (start, framework->symbols)
		if (text_starts_with(symbol, *start))
			return true;
	return false;
}

struct project_name project_name(struct bytes name)
{
	struct project_name plain = {""};
	for (size_t i = 0; i < name.size; i++) {
		char letter = to_lower(name.data[i]);
		bool is_joint = i && letter && strchr("-_.", letter);
		if (i + 1 == sizeof(plain.text) ||
		    (!is_joint && !is_letter(letter) && !is_digit(letter)))
			return (struct project_name){""};
		plain.text[i] = (char)(is_joint ? '-' : letter);
	}
	return plain;
}
