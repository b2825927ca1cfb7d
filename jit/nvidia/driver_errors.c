// The tables come from the descriptions in CUDA 13.5's cuda.h. The codes that they leave out are
// for calls that we never make, for misuse of the API, or do not say who is at fault, as 999.
#include "jit/nvidia/driver_errors.h"

#define MPS_TROUBLE "the MPS server failed or is full; look at nvidia-cuda-mps-control's log"
#define BY_SYSTEM(on_linux, on_windows) (SYSTEM_IS_WINDOWS ? (on_windows) : (on_linux))
#define GPU_TROUBLE(what)                                                                          \
	BY_SYSTEM("the GPU has " what "; look for Xid errors in dmesg",                            \
		  "the GPU has " what "; look for nvlddmkm in the Event Viewer")

static const struct {
	cuda_result code;
	enum cause cause;
} module_errors[] = {
	{DRIVER_OUT_OF_MEMORY, CAUSE_NO_MEMORY},
	{DRIVER_INVALID_IMAGE, CAUSE_BAD_IMAGE},
	{DRIVER_NO_BINARY_FOR_GPU, CAUSE_NO_IMAGE},
	{DRIVER_INVALID_PTX, CAUSE_INVALID_PTX},
	{DRIVER_UNSUPPORTED_PTX_VERSION, CAUSE_NEW_ISA},
	{DRIVER_INSUFFICIENT_LOADER_VERSION, CAUSE_NEW_ISA},
	{DRIVER_UNSUPPORTED_DEVSIDE_SYNC, CAUSE_DEVICE_SYNC},
	{DRIVER_INVALID_SOURCE, CAUSE_BAD_IMAGE},
	{DRIVER_SHARED_OBJECT_SYMBOL_NOT_FOUND, CAUSE_UNRESOLVED},
	{DRIVER_NOT_FOUND, CAUSE_NO_KERNEL},
	{DRIVER_CDP_VERSION_MISMATCH, CAUSE_MIXED_CDP},
};

static const struct {
	cuda_result code;
	const char *sentence;
} machine_troubles[] = {
	{DRIVER_OUT_OF_MEMORY, "the GPU or the machine has too little free memory"},
	{DRIVER_STUB_LIBRARY, LIBCUDA_NAME " is the CUDA toolkit's stub, not a driver; take the "
					   "stubs folder out of LD_LIBRARY_PATH"},
	{DRIVER_CALL_REQUIRES_NEWER_DRIVER, "the NVIDIA driver is too old for one of our calls"},
	{DRIVER_DEVICE_UNAVAILABLE, "the GPU is busy: its compute mode admits no further process"},
	{DRIVER_NO_DEVICE, BY_SYSTEM("the NVIDIA driver finds no GPU; look at nvidia-smi and "
				     "CUDA_VISIBLE_DEVICES, and start a container with --gpus",
				     "the NVIDIA driver finds no GPU; look at nvidia-smi, "
				     "CUDA_VISIBLE_DEVICES and the Device Manager")},
	{DRIVER_DEVICE_NOT_LICENSED, "this virtual GPU has no licence"},
	{DRIVER_ECC_UNCORRECTABLE, GPU_TROUBLE("an uncorrectable memory error")},
	{DRIVER_NVLINK_UNCORRECTABLE, GPU_TROUBLE("an uncorrectable NVLink error")},
	{DRIVER_JIT_COMPILER_NOT_FOUND,
	 BY_SYSTEM("the driver's PTX compiler, libnvidia-ptxjitcompiler.so.1, is not installed",
		   "the driver's PTX compiler is missing; install the driver again")},
	{DRIVER_JIT_COMPILATION_DISABLED, "JIT compilation is disabled in this driver"},
	{DRIVER_CONTAINED, GPU_TROUBLE("contained a hardware error")},
	{DRIVER_OPERATING_SYSTEM, BY_SYSTEM("a system call failed in the NVIDIA driver; look at "
					    "the sandbox, and at /dev/nvidia*",
					    "a system call failed in the NVIDIA driver")},
	{DRIVER_SYSTEM_NOT_READY,
	 "the GPUs are not ready; on a machine with NVSwitch, start nvidia-fabricmanager"},
	{DRIVER_SYSTEM_DRIVER_MISMATCH,
	 LIBCUDA_NAME " does not match the NVIDIA kernel module; after a driver upgrade, reboot"},
	{DRIVER_COMPAT_NOT_SUPPORTED_ON_DEVICE,
	 LIBCUDA_NAME " is from a forward-compatibility package, which this GPU does not support; "
		      "take cuda-compat out of the library path"},
	{DRIVER_MPS_CONNECTION_FAILED, MPS_TROUBLE},
	{DRIVER_MPS_RPC_FAILURE, MPS_TROUBLE},
	{DRIVER_MPS_SERVER_NOT_READY, MPS_TROUBLE},
	{DRIVER_MPS_MAX_CLIENTS_REACHED, MPS_TROUBLE},
	{DRIVER_MPS_MAX_CONNECTIONS_REACHED, MPS_TROUBLE},
	{DRIVER_MPS_CLIENT_TERMINATED, "the MPS server has ended this client"},
	{DRIVER_EXTERNAL_DEVICE, "a device outside CUDA has failed"},
	{DRIVER_FABRIC_NOT_READY,
	 "the GPUs' fabric is still starting; try again, and look at nvidia-fabricmanager"},
	{DRIVER_KEY_ROTATION, "the GPU's confidential computing could not change its keys"},
};

const char *driver_error_trouble(cuda_result code)
{
	array_each (row, machine_troubles)
		if (row->code == code)
			return row->sentence;
	return NULL;
}

enum cause driver_error_cause(cuda_result code)
{
	array_each (row, module_errors)
		if (row->code == code)
			return row->cause;
	return driver_error_trouble(code) ? CAUSE_MACHINE : CAUSE_UNEXPECTED;
}

bool driver_error_is_trap(cuda_result code)
{
	return code == DRIVER_ILLEGAL_ADDRESS ||
	       (code >= DRIVER_HARDWARE_STACK_ERROR && code <= DRIVER_LAUNCH_FAILED);
}

bool driver_succeeds(const struct libcuda *driver, cuda_result code, const char *step,
		     struct reply *reply)
{
	if (!code)
		return true;
	enum cause cause = driver_error_cause(code);
	struct error error;
	// Such an error may stick to the context, and fail every later module.
	reply->needs_new_worker |= cause_says_nothing_of_code(cause);
	if (reply->cause)
		return false;
	memcpy(reply->error, libcuda_error_name(driver, code).text, sizeof(reply->error));
	libcuda_check(driver, code, step, &error);
	if (cause == CAUSE_MACHINE)
		reply->log[0] = '\0';
	if (cause == CAUSE_MACHINE || cause == CAUSE_UNEXPECTED)
		reply_fail(reply, cause, "%s", error.message);
	reply->cause = cause;
	return false;
}
