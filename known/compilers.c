#include "known/compilers.h"

#include "base/memory.h"

static const struct known_compiler compilers[] = {
	{
		.name = "NVRTC",
		.users = "Kernels that are compiled at run time",
		.error = "nvrtc: error: invalid value for --gpu-architecture (-arch)",
		.stems = WORDS("nvrtc"),
	},
	{
		.name = "nvJitLink",
		.users = "Kernels that cuSPARSE or cuFFT link at run time",
		.stems = WORDS("nvjitlink"),
	},
	{
		.name = "Triton's ptxas",
		.users = "Triton's kernels, and so torch.compile,",
		.error = "ptxas fatal: Value ... is not defined for option 'gpu-name'",
		.package = "triton",
		.project = "Triton",
		.programs = {{WORDS("third_party/cuda/bin/ptxas", "backends/nvidia/bin/ptxas"),
			      "TRITON_PTXAS_PATH", 70, "TRITON_PTXAS_PATH"},
			     {WORDS("backends/nvidia/bin/ptxas-blackwell"),
			      "TRITON_PTXAS_BLACKWELL_PATH", 100, "TRITON_PTXAS-BLACKWELL_PATH"}},
		.source = "backends/nvidia/compiler.py",
		.old_sign = "TRITON_{binary.upper()}_PATH",
		.choosing_function = "def get_ptxas(",
	},
};

const struct known_compilers all_compilers = {compilers, COUNT_OF(compilers)};

const struct known_compiler *compiler_of_library(const char *path)
{
	struct library_name name = library_name_parse(path);
	array_each (compiler, compilers)
		if (library_name_is_any(&name, compiler->stems))
			return compiler;
	return NULL;
}

bool is_named_as_compiler(const char *path)
{
	return text_starts_with(path_base_name(path), "ptxas") || compiler_of_library(path);
}
