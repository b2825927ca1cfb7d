// The double's modules and their functions.
#include <stdlib.h>
#include <string.h>

#include "tests/libcuda_double/double.h"

void release_module(cuda_module module)
{
	for (unsigned i = 0; i < module->function_count; i++)
		free(module->functions[i].name);
	free(module->functions);
	free(module->ptx);
}

static void destroy(cuda_module module)
{
	release_module(module);
	free(module);
}

static cuda_result load(const char *call, cuda_module *loaded, const void *image, struct log log)
{
	cuda_module module = calloc(1, sizeof(*module));
	if (!module)
		return DRIVER_OUT_OF_MEMORY;
	cuda_result code = enter(call, NEEDS_CONTEXT, NULL);
	code = code ? code : read_image(image, module, log);
	if (code)
		destroy(module);
	else
		*loaded = module;
	return code;
}

cuda_result cuModuleLoadData(cuda_module *module, const void *image)
{
	return load(__func__, module, image, (struct log){0});
}

bool find_log(unsigned count, const unsigned *options, void **values, struct log *log)
{
	*log = (struct log){0};
	for (unsigned i = 0; i < count; i++)
		if (options[i] == JIT_ERROR_LOG)
			log->text = values[i];
		else if (options[i] == JIT_ERROR_LOG_SIZE)
			log->size = (uintptr_t)values[i];
		else
			return false;
	return !log->text == !log->size;
}

cuda_result cuModuleLoadDataEx(cuda_module *module, const void *image, unsigned count,
			       unsigned *options, void **values)
{
	struct log log;
	return find_log(count, options, values, &log) ? load(__func__, module, image, log)
						      : INVALID_VALUE;
}

cuda_result cuModuleUnload(cuda_module module)
{
	ENTER(NEEDS_CONTEXT, module->faults);
	destroy(module);
	return 0;
}

cuda_result cuModuleGetFunction(cuda_function *function, cuda_module module, const char *name)
{
	ENTER(NEEDS_CONTEXT, module->faults);
	for (unsigned i = 0; i < module->function_count; i++)
		if (strcmp(module->functions[i].name, name) == 0) {
			*function = &module->functions[i];
			return 0;
		}
	return DRIVER_NOT_FOUND;
}

#ifndef OLD_DRIVER
cuda_result cuModuleGetFunctionCount(unsigned *count, cuda_module module)
{
	ENTER(NEEDS_CONTEXT, module->faults);
	*count = module->function_count;
	return 0;
}

cuda_result cuModuleEnumerateFunctions(cuda_function *functions, unsigned count, cuda_module module)
{
	ENTER(NEEDS_CONTEXT, module->faults);
	if (!count || count > module->function_count)
		return INVALID_VALUE;
	for (unsigned i = 0; i < count; i++)
		functions[i] = &module->functions[i];
	return 0;
}

cuda_result cuFuncLoad(cuda_function function)
{
	ENTER(NEEDS_CONTEXT, function->module->faults);
	return 0;
}
#endif
