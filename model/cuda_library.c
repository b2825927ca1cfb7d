#include "model/cuda_library.h"

#include <strings.h>

#include "base/memory.h"
#include "base/text.h"

#define AUDITWHEEL_HASH_BYTES 9 // with its hyphen

static const struct {
	const char *glob; // of the stem, in lower case
	enum cuda_part part;
} parts[] = {
	{"cuda", CUDA_PART_DRIVER},
	{"nvcuda", CUDA_PART_DRIVER},
	{"nvidia-*", CUDA_PART_DRIVER},
	{"nvml", CUDA_PART_DRIVER},
	{"nvcuvid", CUDA_PART_DRIVER},
	{"cudart", CUDA_PART_CORE},
	{"cublas", CUDA_PART_CORE},
	{"cublaslt", CUDA_PART_CORE},
	{"cufft", CUDA_PART_CORE},
	{"cufftw", CUDA_PART_CORE},
	{"curand", CUDA_PART_CORE},
	{"cusolver", CUDA_PART_CORE},
	{"cusolvermg", CUDA_PART_CORE},
	{"cusparse", CUDA_PART_CORE},
	{"nvjitlink", CUDA_PART_CORE},
	{"nvrtc", CUDA_PART_CORE},
	{"nvrtc-builtins", CUDA_PART_CORE},
	// A PyTorch for the CPU lacks these two.
	{"c10_cuda", CUDA_PART_CORE},
	{"torch_cuda", CUDA_PART_CORE},
	{"cudnn", CUDA_PART_ADD_ON},
	{"cudnn_*", CUDA_PART_ADD_ON},
	{"cudss", CUDA_PART_ADD_ON},
	{"cufile", CUDA_PART_ADD_ON},
	{"cupti", CUDA_PART_ADD_ON},
	{"cusparselt", CUDA_PART_ADD_ON},
	{"cutensor*", CUDA_PART_ADD_ON},
	{"nccl", CUDA_PART_ADD_ON},
	{"npp[cis]*", CUDA_PART_ADD_ON},
	{"nvblas", CUDA_PART_ADD_ON},
	{"nvcomp", CUDA_PART_ADD_ON},
	{"nvfatbin", CUDA_PART_ADD_ON},
	{"nvinfer*", CUDA_PART_ADD_ON},
	{"nvjpeg*", CUDA_PART_ADD_ON},
	{"nvonnxparser*", CUDA_PART_ADD_ON},
	{"nvshmem_host", CUDA_PART_ADD_ON},
	{"nvtoolsext", CUDA_PART_ADD_ON},
	{"nvvm", CUDA_PART_ADD_ON},
};

// "cublas64_12", "nvJitLink_120_0" and "nvinfer_10" end in their versions.
static struct bytes stem_of_dll(struct bytes name)
{
	size_t end = name.size;
	while (end && (is_digit(name.data[end - 1]) || name.data[end - 1] == '_'))
		end--;
	return bytes_slice(name, 0, end);
}

struct bytes shared_library_stem(const char *name)
{
	name = path_base_name(name);
	struct bytes stem = bytes_until(bytes_of(name), '.');
	size_t length = strlen(name);
	if (length > 4 && !strcasecmp(name + length - 4, ".dll"))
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

enum cuda_part cuda_part_of(const char *name)
{
	struct bytes stem = shared_library_stem(name);
	char lower[48] = "";
	for (size_t i = 0; i < MIN(stem.size, sizeof(lower) - 1); i++)
		lower[i] = to_lower(stem.data[i]);
	array_each (row, parts)
		if (!strncmp(lower, row->glob, 3) &&
		    (strchr(row->glob, '*') ? text_matches : text_equal)(row->glob, lower))
			return row->part;
	return CUDA_PART_NONE;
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
