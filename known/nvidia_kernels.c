#include "known/nvidia_kernels.h"

#include "base/memory.h"
#include "base/text.h"

#define LONGEST_IDENTIFIER 255

// Each is matched against a function's name, or its outermost namespace. They were read from
// cuBLAS, cuDNN, cuFFT, cuRAND, cuSOLVER and cuSPARSE for CUDA 10.2, 12 and 13.0.
static const char *const globs[] = {
	// Namespaces.
	"cublas",
	"cublasLt",
	"cudnn",
	"cusparse",
	"cusolver",
	"cask",
	"cask_*",
	"xmma_*",
	"cutlass_cudnn*",
	// Kernels for one generation.
	"maxwell_*gemm_*",
	"volta_*gemm_*",
	"turing_*gemm_*",
	"ampere_*gemm_*",
	"*_[fhis]*cudnn_*",
	"sm[0-9]*_xmma_*",
	"nvjet_*",
	"*_sm3[05]_ldg_*",
	"?gemm_sm_heavy_*",
	"cutlass3x_sm[0-9]*",
	// The portable parts.
	"gemmk1_kernel",
	"gemmSN_*",
	"gemv2[NT]_kernel*",
	"gemvNSP_kernel",
	"splitKreduce_kernel",
	"?gemm_largek*",
	"?trsv_init",
	"pegasus*_core",
	"pegasus_*",
	"cuds_*_kernel",
	"*syevj_*",
	"ipiv_lower_*",
	"getrf_pivot",
	"gen_sequenced",
	"regular_fft*",
	"vector_fft*",
	"prime_fft*",
	"composite_?way_fft*",
	"regular_bluestein_fft",
};

// "_ZN5cudnn6detail..." gives "cudnn", and "_Z10dtrsv_initPi" gives "dtrsv_init".
static struct bytes first_identifier(struct bytes name)
{
	uint64_t length = 0;
	if (!bytes_take(&name, "_Z"))
		return name;
	bytes_take(&name, "N");
	bytes_take_number(&name, &length);
	return bytes_slice(name, 0, length);
}

bool kernel_name_is_nvidias(struct bytes name)
{
	char identifier[LONGEST_IDENTIFIER + 1] = {0};
	struct bytes first = bytes_slice(first_identifier(name), 0, LONGEST_IDENTIFIER);
	memcpy(identifier, first.data, first.size);
	array_each (glob, globs)
		if (text_matches(*glob, identifier))
			return true;
	return false;
}
