#include "model/cuda_library.h"

#include <strings.h>

#include "base/memory.h"
#include "base/text.h"

#define AUDITWHEEL_HASH_BYTES 9 // with its hyphen

static const struct known_library {
	const char *glob; // of the stem, in lower case
	enum cuda_part part;
	const char *wheel;
} parts[] = {
	{"cuda", CUDA_PART_DRIVER, NULL},
	{"nvcuda", CUDA_PART_DRIVER, NULL},
	{"nvidia-*", CUDA_PART_DRIVER, NULL},
	{"nvml", CUDA_PART_DRIVER, NULL},
	{"nvcuvid", CUDA_PART_DRIVER, NULL},
	{"cudart", CUDA_PART_CORE, "nvidia-cuda-runtime"},
	{"cublas", CUDA_PART_CORE, "nvidia-cublas"},
	{"cublaslt", CUDA_PART_CORE, "nvidia-cublas"},
	{"cufft", CUDA_PART_CORE, "nvidia-cufft"},
	{"cufftw", CUDA_PART_CORE, "nvidia-cufft"},
	{"curand", CUDA_PART_CORE, "nvidia-curand"},
	{"cusolver", CUDA_PART_CORE, "nvidia-cusolver"},
	{"cusolvermg", CUDA_PART_CORE, "nvidia-cusolver"},
	{"cusparse", CUDA_PART_CORE, "nvidia-cusparse"},
	{"nvjitlink", CUDA_PART_CORE, "nvidia-nvjitlink"},
	{"nvrtc", CUDA_PART_CORE, "nvidia-cuda-nvrtc"},
	{"nvrtc-builtins", CUDA_PART_CORE, "nvidia-cuda-nvrtc"},
	// A PyTorch for the CPU lacks these two.
	{"c10_cuda", CUDA_PART_CORE, NULL},
	{"torch_cuda", CUDA_PART_CORE, NULL},
	{"cudnn", CUDA_PART_ADD_ON, "nvidia-cudnn"},
	{"cudnn_*", CUDA_PART_ADD_ON, "nvidia-cudnn"},
	{"cudss", CUDA_PART_ADD_ON, "nvidia-cudss"},
	{"cufile", CUDA_PART_ADD_ON, "nvidia-cufile"},
	{"cupti", CUDA_PART_ADD_ON, "nvidia-cuda-cupti"},
	{"cusparselt", CUDA_PART_ADD_ON, "nvidia-cusparselt"},
	{"cutensor*", CUDA_PART_ADD_ON, NULL},
	{"nccl", CUDA_PART_ADD_ON, "nvidia-nccl"},
	{"npp[cis]*", CUDA_PART_ADD_ON, "nvidia-npp"},
	{"nvblas", CUDA_PART_ADD_ON, "nvidia-cublas"},
	{"nvcomp", CUDA_PART_ADD_ON, NULL},
	{"nvfatbin", CUDA_PART_ADD_ON, "nvidia-nvfatbin"},
	{"nvinfer*", CUDA_PART_ADD_ON, NULL},
	{"nvjpeg*", CUDA_PART_ADD_ON, "nvidia-nvjpeg"},
	{"nvonnxparser*", CUDA_PART_ADD_ON, NULL},
	{"nvshmem_host", CUDA_PART_ADD_ON, "nvidia-nvshmem"},
	{"nvtoolsext", CUDA_PART_ADD_ON, "nvidia-nvtx"},
	{"nvvm", CUDA_PART_ADD_ON, NULL},
};

// "cublas64_12", "nvJitLink_120_0" and "nvinfer_10" end in their versions.
static struct bytes stem_of_dll(struct bytes name)
{
	size_t end = name.size;
	while (end && (is_digit(name.data[end - 1]) || name.data[end - 1] == '_'))
		end--;
	return bytes_slice(name, 0, end);
}

bool shared_library_is_dll(const char *name)
{
	size_t length = strlen(name);
	return length > 4 && !strcasecmp(name + length - 4, ".dll");
}

struct bytes shared_library_stem(const char *name)
{
	name = path_base_name(name);
	struct bytes stem = bytes_until(bytes_of(name), '.');
	if (shared_library_is_dll(name))
		return stem_of_dll(stem);
	if (!strstr(name, ".so") || !bytes_take(&stem, "lib"))
		return LITERAL("");
	if (bytes_u8(stem, stem.size - AUDITWHEEL_HASH_BYTES) == '-' &&
	    strspn((const char *)stem.data + stem.size - AUDITWHEEL_HASH_BYTES + 1,
		   "0123456789abcdef") == AUDITWHEEL_HASH_BYTES - 1)
		stem.size -= AUDITWHEEL_HASH_BYTES;
	return stem;
}

bool shared_library_is(const char *name, const char *stem)
{
	struct bytes own = shared_library_stem(name);
	return own.size == strlen(stem) && !strncasecmp((const char *)own.data, stem, own.size);
}

static const struct known_library *find_known(const char *name)
{
	struct bytes stem = shared_library_stem(name);
	char lower[48] = "";
	for (size_t i = 0; i < MIN(stem.size, sizeof(lower) - 1); i++)
		lower[i] = to_lower(stem.data[i]);
	array_each (row, parts)
		if (!strncmp(lower, row->glob, 3) &&
		    (strchr(row->glob, '*') ? text_matches : text_equal)(row->glob, lower))
			return row;
	return NULL;
}

enum cuda_part cuda_part_of(const char *name)
{
	const struct known_library *known = find_known(name);
	return known ? known->part : CUDA_PART_NONE;
}

const char *cuda_wheel_of(const char *name)
{
	const struct known_library *known = find_known(name);
	return known ? known->wheel : NULL;
}

struct bytes cuda_symbol_prefix(const char *library)
{
	return shared_library_is(library, "cudart") ? LITERAL("cuda")
						    : shared_library_stem(library);
}

bool symbol_has_prefix(const char *symbol, struct bytes prefix)
{
	struct bytes rest = bytes_of(symbol + strspn(symbol, "_"));
	uint8_t next = bytes_u8(rest, prefix.size);
	// cuBLASLt's names start as cuBLAS's do.
	return prefix.size && bytes_starts_with(rest, prefix) && next >= 'A' && next <= 'Z' &&
	       !bytes_starts_with(bytes_from(rest, prefix.size), LITERAL("Lt"));
}
