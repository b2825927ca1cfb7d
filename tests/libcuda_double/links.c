// The double's linker. It gathers the inputs' kernels, and knows of two functions that they may
// call and define: defined_elsewhere, and value_for of the test programs. Its errors are those of
// driver 580.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/libcuda_double/double.h"

struct CUlinkState_st {
	struct log log;
	FILE *stream; // writes `image`
	char *image;
	size_t size;
	unsigned inputs, calls, definitions;
};

cuda_result cuLinkCreate_v2(unsigned count, unsigned *options, void **values, cuda_link *created)
{
	ENTER(NEEDS_CONTEXT, NULL);
	struct log log;
	if (!find_log(count, options, values, &log))
		return INVALID_VALUE;
	cuda_link link = calloc(1, sizeof(*link));
	if (!link || !(link->stream = open_memstream(&link->image, &link->size)))
		abort();
	link->log = log;
	fputs(LINKED_MAGIC, link->stream);
	*created = link;
	return 0;
}

static bool is_as_declared(unsigned type, const char *data, size_t size)
{
	uint64_t entry_bytes = 0;
	if (type == JIT_INPUT_CUBIN)
		return size > 4 && memcmp(data, "\177ELF", 4) == 0;
	if (type == JIT_INPUT_PTX)
		return size && strnlen(data, size) == size - 1;
	if (type != JIT_INPUT_CONTAINER || size < 16 || (uintptr_t)data % 8)
		return false;
	memcpy(&entry_bytes, data + 8, sizeof(entry_bytes));
	return memcmp(data, CONTAINER_MAGIC, 4) == 0 && entry_bytes == size - 16;
}

// NOLINTBEGIN(readability-non-const-parameter): the types are the driver's
cuda_result cuLinkAddData_v2(cuda_link link, unsigned type, void *data, size_t size,
			     const char *name, unsigned count, unsigned *options, void **values)
// NOLINTEND(readability-non-const-parameter)
{
	ENTER(NEEDS_CONTEXT, NULL);
	if (!is_as_declared(type, data, size) || !name || count || options || values)
		return INVALID_VALUE;
	struct CUmod_st input = {.is_link_input = true};
	cuda_result code = read_image(data, &input, link->log);
	for (unsigned i = 0; i < input.function_count; i++)
		fprintf(link->stream, "%s\n", input.functions[i].name);
	link->inputs++;
	link->calls += input.ptx && strstr(input.ptx, "call defined_elsewhere");
	link->calls +=
		input.ptx && strstr(input.ptx, "_Z9value_forj") && strstr(input.ptx, ".entry");
	link->definitions +=
		input.ptx && strstr(input.ptx, "_Z9value_forj") && !strstr(input.ptx, ".entry");
	link->definitions += input.ptx && strstr(input.ptx, ".visible .func defined_elsewhere");
	release_module(&input);
	if (link->definitions > 1)
		return refuse(link->log, DRIVER_INVALID_SOURCE,
			      "test double: Multiple definition of 'defined_elsewhere'");
	// A container without an image adds nothing, and that is no error.
	return type == JIT_INPUT_CONTAINER && code == DRIVER_NO_BINARY_FOR_GPU ? 0 : code;
}

cuda_result cuLinkComplete(cuda_link link, void **image, size_t *size)
{
	ENTER(NEEDS_CONTEXT, NULL);
	if (!link->inputs || fflush(link->stream))
		return INVALID_VALUE;
	if (link->calls && !link->definitions)
		return refuse(link->log, DRIVER_INVALID_SOURCE,
			      "test double: Undefined reference to 'defined_elsewhere'");
	*image = link->image;
	*size = link->size;
	return 0;
}

cuda_result cuLinkDestroy(cuda_link link)
{
	ENTER(NEEDS_CONTEXT, NULL);
	fclose(link->stream);
	// So that a caller which loads it afterwards is caught.
	explicit_bzero(link->image, link->size);
	free(link->image);
	free(link);
	return 0;
}
