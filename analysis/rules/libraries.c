#include "analysis/rules/libraries.h"

#include "base/text.h"

// NVIDIA's libraries, by the stem of libSTEM.so, libSTEM_static.a and STEM64_12.dll.
static const char *const nvidia_stems[] = {
	"cublas",
	"cublasLt",
	"cudnn",
	"cudnn_adv",
	"cudnn_adv_infer",
	"cudnn_adv_train",
	"cudnn_cnn",
	"cudnn_cnn_infer",
	"cudnn_cnn_train",
	"cudnn_ops",
	"cudnn_ops_infer",
	"cudnn_ops_train",
	"cudnn_heuristic",
	"cudnn_engines_precompiled",
	"cudnn_engines_runtime_compiled",
	"cudss",
	"cufft",
	"cufftw",
	"curand",
	"cusolver",
	"cusolverMg",
	"cusparse",
	"cutensor",
	"cutensorMg",
	"nccl",
	"npp[is]",
	"nppi[cfgm]",
	"nppial",
	"nppicc",
	"nppicom",
	"nppidei",
	"nppist",
	"nppisu",
	"nppitc",
	"nvblas",
	"nvinfer",
	"nvinfer_plugin",
	"nvjpeg",
};

#define ENGINE "cuDNN loads this engine only for the operations that it supports"
#define DRIVER "it is part of the driver, which picks its own kernels"
#define PROFILER "only a profiler runs its kernels"
#define MULTI_NODE "only jobs on several nodes run its kernels"

static const struct {
	const char *stem, *because;
} optional_nvidia_stems[] = {
	{"cudnn_engines_tensor_ir", ENGINE},
	{"cudnn_ext", ENGINE},
	{"cudnn_graph", "cuDNN's kernels are in its other libraries; this has one helper, as PTX"},
	{"cuda", DRIVER},
	{"cudadebugger", DRIVER},
	{"nvidia-*", DRIVER},
	{"cusparseLt",
	 "sparse tensor cores exist from 8.0 on, and frameworks ask before they call it"},
	{"checkpoint", PROFILER},
	{"cupti", PROFILER},
	{"nvperf_host", PROFILER},
	{"nvperf_target", PROFILER},
	{"cudadevrt", "it is linked into programs that launch kernels from the device"},
	{"cufile", "only GPUDirect Storage runs its kernels"},
	{"nvshmem_device", MULTI_NODE},
	{"nvshmem_host", MULTI_NODE},
};

#define HASH "-[0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f]"

// auditwheel adds the hash.
static const char *const nvidia_name_forms[] = {
	"lib%s.so",	   "lib%s.so.*", "lib%s" HASH ".so*", "lib%s.a",
	"lib%s_static*.a", "%s.lib",	 "%s64_[0-9]*.dll",   "%s.dll",
};

#define VLLM_BACK_END "vLLM asks each back end whether it supports the GPU before it picks one"

// Matched against the end of a file's place, and against its soname. The first match counts.
static const struct {
	const char *glob;
	enum library_rule rule;
	const char *optional_because;
} other_libraries[] = {
	{"libtorch_cuda_linalg.so", RULE_BUNDLE, NULL}, // MAGMA, and up to 1.13 cuSOLVER
	{"libtorch_cuda*.so", RULE_TORCH, NULL},
	{"libtorch.so", RULE_TORCH, NULL},
	{"libcaffe2_gpu.so", RULE_TORCH, NULL},
	{"torch_cuda*.dll", RULE_TORCH, NULL},
	{"libtorch_cpu.so", RULE_ORDINARY, "its only device code is the profiler's, from CUPTI"},
	{"vllm/_C[._]*.so", RULE_LAYERED, NULL},
	{"vllm/_moe_C[._]*.so", RULE_LAYERED, NULL},
	{"vllm/_*_C.*.so", RULE_ORDINARY, VLLM_BACK_END},
	{"_vllm_fa[0-9]_C.*.so", RULE_ORDINARY, VLLM_BACK_END},
// `make ecosystem-test` scores these projects, and also measures how the rule does without them.
#ifndef WITHOUT_PROJECT_ROWS
	{"xformers/flash_attn_3/_C.*", RULE_ORDINARY,
	 "xformers/ops/fmha/flash3.py uses it from 8.0 on"},
	{"sgl_kernel/flash_ops.*", RULE_ORDINARY,
	 "sgl_kernel/flash_attn.py uses it on 8.x and 9.x only"},
	// Its GEMMs are built once for each generation, in kernels named Sm70, Sm75 and so on.
	{"_turbomind.*.so", RULE_LAYERED, NULL},
	{"libnccl_ep.so*", RULE_ORDINARY,
	 "it is NCCL's expert parallelism, which Transformer Engine does not link"},
	{"paddle/libs/libflashattn.so", RULE_ORDINARY,
	 "Paddle does not link it, and loads it for flash attention alone"},
#endif
};

static bool has_nvidia_name(const char *name, const char *stem)
{
	AUTO_BUFFER glob = {0};
	// Every form has the stem at the start or after "lib", which rules out most names cheaply.
	const char *rest = text_starts_with(name, "lib") ? name + strlen("lib") : name;
	if (strncmp(rest, stem, strcspn(stem, "*?[")) != 0)
		return false;
	array_each (form, nvidia_name_forms) {
		const char *slot = strstr(*form, "%s");
		glob.size = 0;
		buffer_printf(&glob, "%.*s%s%s", (int)(slot - *form), *form, stem, slot + 2);
		if (text_matches(buffer_text(&glob), name))
			return true;
	}
	return false;
}

static bool look_up(const char *place, struct library *library)
{
	const char *name = path_base_name(place);
	*library = (struct library){.rule = RULE_DISPATCHING, .is_nvidias = true};
	array_each (stem, nvidia_stems)
		if (has_nvidia_name(name, *stem))
			return true;
	array_each (row, optional_nvidia_stems)
		if (has_nvidia_name(name, row->stem)) {
			library->optional_because = row->because;
			return true;
		}
	array_each (row, other_libraries)
		if (text_matches_place(row->glob, place)) {
			*library = (struct library){.rule = row->rule,
						    .optional_because = row->optional_because};
			return true;
		}
	return false;
}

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

struct library library_of(const struct host_file *file, const word_list *dispatching,
			  const word_list *optional)
{
	struct library library = {0};
	const char *place = file->place ? file->place : "";
	AUTO_FREE char *archive =
		file->node->in_static_library ? string_from(path_folder(place)) : NULL;
	const char *given[] = {place, file->soname ? file->soname : "", archive ? archive : ""};
	word_list names = {given, COUNT_OF(given), 0};
	bool is_known = false;
	vector_each (name, &names)
		is_known = is_known ||
			   (!host_file_is_bare_cubin(file) && **name && look_up(*name, &library));
	if (!is_known)
		library = (struct library){.rule = RULE_ORDINARY};
	if (is_named_by(dispatching, file, &names))
		library.rule = RULE_DISPATCHING;
	library.is_optional_by_user = is_named_by(optional, file, &names);
	return library;
}

static bool is_torchs(const char *name)
{
	static const char *const globs[] = {"libtorch*.so*", "libc10*.so*", "torch_cuda*.dll"};
	array_each (glob, globs)
		if (text_matches(*glob, name))
			return true;
	return false;
}

bool library_is_built_with_torch(const struct host_file *file)
{
	vector_each (name, &file->needed)
		if (is_torchs(*name))
			return true;
	return is_torchs(host_file_name(file)) || (file->soname && is_torchs(file->soname));
}
