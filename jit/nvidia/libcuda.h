// The CUDA driver, found at run time. These are our own declarations of the few calls we make, so
// that the build needs no toolkit; `make driver-test` compares them with cuda.h.
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "jit/worker/driver_file.h"

#define LIBCUDA_NAME CUDA_DRIVER_LIBRARY

// Where cuda.h has an enum, these declarations have the compatible `unsigned`.
typedef unsigned cuda_result;
typedef unsigned long long cuda_address;
typedef struct CUctx_st *cuda_context;
typedef struct CUmod_st *cuda_module;
typedef struct CUfunc_st *cuda_function;
typedef struct CUstream_st *cuda_stream;
typedef struct CUlinkState_st *cuda_link;

// Field, symbol, parameters. Every driver since CUDA 7 has these.
#define CUDA_REQUIRED_CALLS(X)                                                                     \
	X(get_version, cuDriverGetVersion, (int *))                                                \
	X(get_error_name, cuGetErrorName, (cuda_result, const char **))                            \
	X(init, cuInit, (unsigned))                                                                \
	X(count_devices, cuDeviceGetCount, (int *))                                                \
	X(get_device, cuDeviceGet, (int *, int))                                                   \
	X(get_name, cuDeviceGetName, (char *, int, int))                                           \
	X(get_attribute, cuDeviceGetAttribute, (int *, unsigned, int))                             \
	X(retain_context, cuDevicePrimaryCtxRetain, (cuda_context *, int))                         \
	X(set_context, cuCtxSetCurrent, (cuda_context))                                            \
	X(synchronize, cuCtxSynchronize, (void))                                                   \
	X(load, cuModuleLoadData, (cuda_module *, const void *))                                   \
	X(load_with_options, cuModuleLoadDataEx,                                                   \
	  (cuda_module *, const void *, unsigned, unsigned *, void **))                            \
	X(unload, cuModuleUnload, (cuda_module))                                                   \
	X(get_function, cuModuleGetFunction, (cuda_function *, cuda_module, const char *))         \
	X(allocate, cuMemAlloc_v2, (cuda_address *, size_t))                                       \
	X(deallocate, cuMemFree_v2, (cuda_address))                                                \
	X(copy_in, cuMemcpyHtoD_v2, (cuda_address, const void *, size_t))                          \
	X(copy_out, cuMemcpyDtoH_v2, (void *, cuda_address, size_t))                               \
	X(launch, cuLaunchKernel,                                                                  \
	  (cuda_function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,    \
	   cuda_stream, void **, void **))

// NULL where the driver lacks them. Most jobs need no link; the last three came with CUDA 12.4.
#define CUDA_OPTIONAL_CALLS(X)                                                                     \
	X(begin_link, cuLinkCreate_v2, (unsigned, unsigned *, void **, cuda_link *))               \
	X(add_to_link, cuLinkAddData_v2,                                                           \
	  (cuda_link, unsigned, void *, size_t, const char *, unsigned, unsigned *, void **))      \
	X(complete_link, cuLinkComplete, (cuda_link, void **, size_t *))                           \
	X(destroy_link, cuLinkDestroy, (cuda_link))                                                \
	X(release_context, cuDevicePrimaryCtxRelease_v2, (int))                                    \
	X(count_functions, cuModuleGetFunctionCount, (unsigned *, cuda_module))                    \
	X(list_functions, cuModuleEnumerateFunctions, (cuda_function *, unsigned, cuda_module))    \
	X(load_function, cuFuncLoad, (cuda_function))

// Our name, cuda.h's name, value.
#define CUDA_CONSTANTS(X)                                                                          \
	X(ATTRIBUTE_COMPUTE_MODE, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, 20)                            \
	X(COMPUTE_MODE_PROHIBITED, CU_COMPUTEMODE_PROHIBITED, 2)                                   \
	X(ATTRIBUTE_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                       \
	X(ATTRIBUTE_MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                       \
	X(JIT_ERROR_LOG, CU_JIT_ERROR_LOG_BUFFER, 5)                                               \
	X(JIT_ERROR_LOG_SIZE, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6)                               \
	X(JIT_INPUT_CUBIN, CU_JIT_INPUT_CUBIN, 0)                                                  \
	X(JIT_INPUT_PTX, CU_JIT_INPUT_PTX, 1)                                                      \
	X(JIT_INPUT_CONTAINER, CU_JIT_INPUT_FATBINARY, 2)

// The errors that we tell apart: the name without CUDA_ERROR_, and the value.
#define CUDA_ERRORS(X)                                                                             \
	X(OUT_OF_MEMORY, 2)                                                                        \
	X(STUB_LIBRARY, 34)                                                                        \
	X(CALL_REQUIRES_NEWER_DRIVER, 36)                                                          \
	X(DEVICE_UNAVAILABLE, 46)                                                                  \
	X(NO_DEVICE, 100)                                                                          \
	X(DEVICE_NOT_LICENSED, 102)                                                                \
	X(INVALID_IMAGE, 200)                                                                      \
	X(NO_BINARY_FOR_GPU, 209)                                                                  \
	X(ECC_UNCORRECTABLE, 214)                                                                  \
	X(INVALID_PTX, 218)                                                                        \
	X(NVLINK_UNCORRECTABLE, 220)                                                               \
	X(JIT_COMPILER_NOT_FOUND, 221)                                                             \
	X(UNSUPPORTED_PTX_VERSION, 222)                                                            \
	X(JIT_COMPILATION_DISABLED, 223)                                                           \
	X(UNSUPPORTED_DEVSIDE_SYNC, 225)                                                           \
	X(CONTAINED, 226)                                                                          \
	X(INSUFFICIENT_LOADER_VERSION, 227)                                                        \
	X(INVALID_SOURCE, 300)                                                                     \
	X(SHARED_OBJECT_SYMBOL_NOT_FOUND, 302)                                                     \
	X(OPERATING_SYSTEM, 304)                                                                   \
	X(NOT_FOUND, 500)                                                                          \
	X(ILLEGAL_ADDRESS, 700)                                                                    \
	X(HARDWARE_STACK_ERROR, 714)                                                               \
	X(ILLEGAL_INSTRUCTION, 715)                                                                \
	X(MISALIGNED_ADDRESS, 716)                                                                 \
	X(INVALID_ADDRESS_SPACE, 717)                                                              \
	X(INVALID_PC, 718)                                                                         \
	X(LAUNCH_FAILED, 719)                                                                      \
	X(SYSTEM_NOT_READY, 802)                                                                   \
	X(SYSTEM_DRIVER_MISMATCH, 803)                                                             \
	X(COMPAT_NOT_SUPPORTED_ON_DEVICE, 804)                                                     \
	X(MPS_CONNECTION_FAILED, 805)                                                              \
	X(MPS_RPC_FAILURE, 806)                                                                    \
	X(MPS_SERVER_NOT_READY, 807)                                                               \
	X(MPS_MAX_CLIENTS_REACHED, 808)                                                            \
	X(MPS_MAX_CONNECTIONS_REACHED, 809)                                                        \
	X(MPS_CLIENT_TERMINATED, 810)                                                              \
	X(CDP_VERSION_MISMATCH, 812)                                                               \
	X(EXTERNAL_DEVICE, 911)                                                                    \
	X(KEY_ROTATION, 916)                                                                       \
	X(FABRIC_NOT_READY, 919)                                                                   \
	X(UNKNOWN, 999)

#define AS_CONSTANT(ours, theirs, value) ours = (value),
#define AS_ERROR(name, value) DRIVER_##name = (value),
enum { CUDA_CONSTANTS(AS_CONSTANT) CUDA_ERRORS(AS_ERROR) };
#undef AS_CONSTANT
#undef AS_ERROR

struct libcuda {
// NOLINTNEXTLINE(bugprone-macro-parentheses): these are parts of a declaration
#define AS_FIELD(field, symbol, parameters) cuda_result(*field) parameters;
	CUDA_REQUIRED_CALLS(AS_FIELD)
	CUDA_OPTIONAL_CALLS(AS_FIELD)
#undef AS_FIELD
	unsigned cuda; // the newest CUDA version that it supports, as a VERSION
	int device_count;
	struct driver_file file;
};

// Loads and initialises the driver, which must have a GPU. It stays loaded: only workers do this.
bool libcuda_open(struct libcuda *driver, struct error *error);

struct cuda_error_name {
	char text[64];
};

// "CUDA_ERROR_INVALID_PTX".
struct cuda_error_name libcuda_error_name(const struct libcuda *driver, cuda_result code);

// True for success. Otherwise explains that the driver could not do `step`: "start", say.
bool libcuda_check(const struct libcuda *driver, cuda_result code, const char *step,
		   struct error *error);

struct device;
bool libcuda_describe(const struct libcuda *driver, int ordinal, struct device *device,
		      struct error *error);
