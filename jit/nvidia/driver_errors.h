// Whose fault each error of the driver is.
#pragma once

#include "jit/nvidia/libcuda.h"
#include "jit/worker/task.h"

// CAUSE_UNEXPECTED for an error that cuda.h lays neither on the code nor on the machine.
enum cause driver_error_cause(cuda_result code);

// What is wrong with the machine, as a sentence; or NULL.
const char *driver_error_trouble(cuda_result code);

// Whether a running kernel did something illegal.
bool driver_error_is_trap(cuda_result code);

// True for success. Otherwise the reply gets the error, unless it has one already.
bool driver_succeeds(const struct libcuda *driver, cuda_result code, const char *step,
		     struct reply *reply);
