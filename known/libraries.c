#include "known/libraries.h"

#include "base/memory.h"

#define DRIVER                                                                                     \
	.part = CUDA_PART_DRIVER, NVIDIAS,                                                         \
	.optional_because = "it is part of the driver, which picks its own kernels"
#define CORE .part = CUDA_PART_CORE
#define ADD_ON .part = CUDA_PART_ADD_ON
// Only for whole names: a wrapper with a like name must not have its kernels excused.
#define NVIDIAS .rule = RULE_DISPATCHING, .is_nvidias = true
#define CUDNN ADD_ON, .wheel = "nvidia-cudnn"
#define PROFILER NVIDIAS, .optional_because = "only a profiler runs its kernels"
#define MULTI_NODE NVIDIAS, .optional_because = "only jobs on several nodes run its kernels"
#define VLLM_BACK_END                                                                              \
	.is_module = true,                                                                         \
	.optional_because =                                                                        \
		"vLLM asks each back end whether it supports the GPU before it picks one"

// The first match counts.
// clang-format off
static const struct known_library libraries[] = {
	{WORDS("cuda", "nvcuda"), DRIVER, .job = JOB_CUDA_DRIVER},
	{WORDS("cudadebugger", "nvcuvid", "nvidia-*", "nvml"), DRIVER},
	{WORDS("c", "m", "dl", "rt", "util", "pthread", "stdc++", "gcc_s", "ld-*", "python*"),
	 .job = JOB_SYSTEM},
	{WORDS("amdhip", "amdhip64"), .job = JOB_ROCM_RUNTIME},

	// The toolkit.
	{WORDS("cudart"), CORE, .wheel = "nvidia-cuda-runtime", .symbol_prefix = "cuda",
	 .job = JOB_CUDA_RUNTIME},
	{WORDS("cublas", "cublaslt"), CORE, NVIDIAS, .wheel = "nvidia-cublas"},
	{WORDS("cufft", "cufftw"), CORE, NVIDIAS, .wheel = "nvidia-cufft"},
	{WORDS("curand"), CORE, NVIDIAS, .wheel = "nvidia-curand"},
	{WORDS("cusolver", "cusolvermg"), CORE, NVIDIAS, .wheel = "nvidia-cusolver"},
	{WORDS("cusparse"), CORE, NVIDIAS, .wheel = "nvidia-cusparse"},
	{WORDS("nvjitlink"), CORE, .wheel = "nvidia-nvjitlink"},
	{WORDS("nvrtc"), CORE, .wheel = "nvidia-cuda-nvrtc", .late_parts = WORDS("nvrtc-builtins")},
	{WORDS("nvrtc-builtins"), CORE, .wheel = "nvidia-cuda-nvrtc"},
	{WORDS("cudadevrt"), NVIDIAS,
	 .optional_because = "it is linked into programs that launch kernels from the device"},
	{WORDS("cufile"), ADD_ON, NVIDIAS, .wheel = "nvidia-cufile",
	 .optional_because = "only GPUDirect Storage runs its kernels"},
	{WORDS("cupti"), ADD_ON, PROFILER, .wheel = "nvidia-cuda-cupti"},
	{WORDS("checkpoint", "nvperf_host", "nvperf_target"), PROFILER},
	{WORDS("npp[is]", "nppi[cfgm]", "nppial", "nppicc", "nppicom", "nppidei", "nppist",
	       "nppisu", "nppitc"), ADD_ON, NVIDIAS, .wheel = "nvidia-npp"},
	{WORDS("npp[cis]*"), ADD_ON, .wheel = "nvidia-npp"},
	{WORDS("nvblas"), ADD_ON, NVIDIAS, .wheel = "nvidia-cublas"},
	{WORDS("nvfatbin"), ADD_ON, .wheel = "nvidia-nvfatbin"},
	{WORDS("nvjpeg"), ADD_ON, NVIDIAS, .wheel = "nvidia-nvjpeg"},
	{WORDS("nvjpeg*"), ADD_ON, .wheel = "nvidia-nvjpeg"},
	{WORDS("nvtoolsext"), ADD_ON, .wheel = "nvidia-nvtx"},

	// NVIDIA's other libraries.
	{WORDS("cudnn"), CUDNN, NVIDIAS, .late_parts = WORDS("cudnn_*"),
	 .late_parts_share_version = true, .must_not_be_older = true},
	{WORDS("cudnn_adv", "cudnn_adv_infer", "cudnn_adv_train", "cudnn_cnn", "cudnn_cnn_infer",
	       "cudnn_cnn_train", "cudnn_ops", "cudnn_ops_infer", "cudnn_ops_train",
	       "cudnn_heuristic", "cudnn_engines_precompiled", "cudnn_engines_runtime_compiled"),
	 CUDNN, NVIDIAS},
	{WORDS("cudnn_engines_tensor_ir", "cudnn_ext"), CUDNN, NVIDIAS,
	 .optional_because = "cuDNN loads this engine only for the operations that it supports"},
	{WORDS("cudnn_graph"), CUDNN, NVIDIAS, .optional_because =
	 "cuDNN's kernels are in its other libraries; this has one helper, as PTX"},
	{WORDS("cudnn_*"), CUDNN},
	{WORDS("cudss"), ADD_ON, NVIDIAS, .wheel = "nvidia-cudss"},
	{WORDS("cusparselt"), ADD_ON, NVIDIAS, .wheel = "nvidia-cusparselt", .optional_because =
	 "sparse tensor cores exist from 8.0 on, and frameworks ask before they call it"},
	{WORDS("cutensor", "cutensormg", "nvinfer", "nvinfer_plugin"), ADD_ON, NVIDIAS},
	{WORDS("cutensor*", "nvcomp", "nvinfer*", "nvonnxparser*", "nvvm"), ADD_ON},
	{WORDS("nccl"), ADD_ON, NVIDIAS, .wheel = "nvidia-nccl"},
	{WORDS("nccl_ep"), .optional_because =
	 "it is NCCL's expert parallelism, which Transformer Engine does not link"},
	{WORDS("nvshmem_device"), MULTI_NODE},
	{WORDS("nvshmem_host"), ADD_ON, MULTI_NODE, .wheel = "nvidia-nvshmem"},

	// PyTorch. A build for the CPU lacks the first two.
	{WORDS("c10_cuda"), CORE},
	{WORDS("torch_cuda"), CORE, .rule = RULE_FRAMEWORK},
	{WORDS("torch_cuda_linalg"), .rule = RULE_BUNDLE}, // MAGMA, and up to 1.13 cuSOLVER
	{WORDS("torch_cuda*", "torch", "caffe2_gpu"), .rule = RULE_FRAMEWORK},
	{WORDS("torch_cpu"),
	 .optional_because = "its only device code is the profiler's, from CUPTI"},

	// Other projects.
	{WORDS("_c", "_c_*", "_moe_c", "_moe_c_*"), "vllm", .is_module = true,
	 .rule = RULE_LAYERED},
	{WORDS("_*_c"), "vllm", VLLM_BACK_END},
	{WORDS("_vllm_fa[0-9]_c"), VLLM_BACK_END},
	{WORDS("_c"), "xformers/flash_attn_3", .is_module = true,
	 .optional_because = "xformers/ops/fmha/flash3.py uses it from 8.0 on"},
	{WORDS("flash_ops"), "sgl_kernel", .is_module = true,
	 .optional_because = "sgl_kernel/flash_attn.py uses it on 8.x and 9.x only"},
	// LMDeploy builds its GEMMs once for each generation, in kernels named Sm70, Sm75...
	{WORDS("_turbomind"), .is_module = true, .rule = RULE_LAYERED},
	{WORDS("flashattn"), "paddle/libs",
	 .optional_because = "Paddle does not link it, and loads it for flash attention alone"},
};
// clang-format on

const struct known_library *known_library(const char *path)
{
	static const struct known_library unknown;
	struct library_name name = library_name_parse(path);
	array_each (row, libraries)
		if (name.form && row->is_module == (name.form == NAME_MODULE) &&
		    stem_is_any(name.stem, row->stems) &&
		    (!row->folder || path_ends_with(path_folder(path), row->folder)))
			return row;
	return &unknown;
}

unsigned compat_branch(const char *path)
{
	struct library_name name = library_name_parse(path);
	return strstr(path, "compat") && name.numbers > 1 &&
			       known_library(path)->job == JOB_CUDA_DRIVER
		       ? name.version / 100
		       : 0;
}

struct bytes symbol_prefix_of(const char *library)
{
	const char *prefix = known_library(library)->symbol_prefix;
	return prefix ? bytes_of(prefix) : library_name_parse(library).spelling;
}

bool symbol_has_prefix(const char *symbol, struct bytes prefix)
{
	struct bytes rest = bytes_of(symbol + strspn(symbol, "_"));
	uint8_t next = bytes_u8(rest, prefix.size);
	// cuBLASLt's names start as cuBLAS's do.
	return prefix.size && bytes_starts_with(rest, prefix) && next >= 'A' && next <= 'Z' &&
	       !bytes_starts_with(bytes_from(rest, prefix.size), LITERAL("Lt"));
}
