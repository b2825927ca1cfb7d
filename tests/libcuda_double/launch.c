// The double's memory and launches. It interprets the few instructions that the probe kernel
// uses, so that the tests see what the probe's own text computes. With the fault
// "cuLaunchKernel=idle", a launch succeeds and writes nothing.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/libcuda_double/double.h"

#define MEMORY_BASE 0x7f0000000000ULL
enum { REGISTERS = 16, WORDS = 6 };

static uint8_t memory[4096];
static size_t allocated;

// NULL unless the range is allocated.
static uint8_t *at_address(cuda_address address, size_t size)
{
	cuda_address offset = address - MEMORY_BASE;
	return offset <= allocated && size <= allocated - offset ? memory + offset : NULL;
}

cuda_result cuMemAlloc_v2(cuda_address *address, size_t size)
{
	ENTER(NEEDS_CONTEXT, NULL);
	if (allocated || size > sizeof(memory))
		return DRIVER_OUT_OF_MEMORY;
	allocated = size;
	*address = MEMORY_BASE;
	return 0;
}

cuda_result cuMemFree_v2(cuda_address address)
{
	ENTER(NEEDS_CONTEXT, NULL);
	if (!allocated || address != MEMORY_BASE)
		return INVALID_VALUE;
	allocated = 0;
	return 0;
}

cuda_result cuMemcpyHtoD_v2(cuda_address to, const void *from, size_t size)
{
	ENTER(NEEDS_CONTEXT, NULL);
	uint8_t *place = at_address(to, size);
	if (place)
		memcpy(place, from, size);
	return place ? 0 : INVALID_VALUE;
}

cuda_result cuMemcpyDtoH_v2(void *to, cuda_address from, size_t size)
{
	ENTER(NEEDS_CONTEXT, NULL);
	const uint8_t *place = at_address(from, size);
	if (place)
		memcpy(to, place, size);
	return place ? 0 : INVALID_VALUE;
}

struct thread {
	unsigned index;
	void **arguments;
	unsigned next_argument;
	// Parameters are held like registers.
	char names[REGISTERS][32];
	uint64_t values[REGISTERS];
};

static uint64_t *variable(struct thread *thread, const char *name)
{
	size_t i = 0;
	while (i + 1 < REGISTERS && thread->names[i][0] && strcmp(thread->names[i], name) != 0)
		i++;
	snprintf(thread->names[i], sizeof(thread->names[i]), "%s", name);
	return &thread->values[i];
}

static uint64_t operand(struct thread *thread, const char *word)
{
	if (!word || (*word >= '0' && *word <= '9'))
		return word ? strtoull(word, NULL, 0) : 0;
	return strcmp(word, "%tid.x") == 0 ? thread->index : *variable(thread, word);
}

static cuda_result execute(struct thread *thread, char *const words[WORDS])
{
	const char *name = words[0];
	if (strcmp(name, ".param") == 0 && words[2]) {
		memcpy(variable(thread, words[2]), thread->arguments[thread->next_argument++],
		       strcmp(words[1], ".u64") == 0 ? 8 : 4);
		return 0;
	}
	if (*name == '.' || strcmp(name, "ret") == 0)
		return 0;
	if (!words[1])
		return DRIVER_ILLEGAL_INSTRUCTION;
	uint64_t *result = variable(thread, words[1]);
	uint64_t a = operand(thread, words[2]);
	uint64_t b = operand(thread, words[3]);
	if (strncmp(name, "ld.param.", 9) == 0 || strcmp(name, "mov.u32") == 0 ||
	    strcmp(name, "cvta.to.global.u64") == 0)
		*result = a;
	else if (strcmp(name, "mad.lo.u32") == 0)
		*result = (uint32_t)(a * b + operand(thread, words[4]));
	else if (strcmp(name, "mul.wide.u32") == 0)
		*result = a * b;
	else if (strcmp(name, "add.u64") == 0)
		*result = a + b;
	else if (strcmp(name, "st.global.u32") != 0)
		return DRIVER_ILLEGAL_INSTRUCTION;
	else if (at_address(*result, 4))
		memcpy(at_address(*result, 4), &a, 4);
	else
		return DRIVER_ILLEGAL_ADDRESS;
	return 0;
}

// Takes one statement or parameter a line.
static cuda_result interpret(const char *ptx, struct thread thread)
{
	cuda_result code = 0;
	char *text = strdup(ptx);
	char *rest = text;
	for (char *line; !code && (line = strsep(&rest, "\n"));) {
		char *words[WORDS] = {0};
		size_t count = 0;
		for (char *word; count < WORDS && (word = strsep(&line, " \t,;[](){}"));)
			if (*word)
				words[count++] = word;
		code = count ? execute(&thread, words) : 0;
	}
	free(text);
	return code;
}

cuda_result cuLaunchKernel(cuda_function function, unsigned grid_x, unsigned grid_y,
			   unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z,
			   unsigned shared_bytes, cuda_stream stream, void **arguments,
			   void **extra)
{
	ENTER(NEEDS_CONTEXT, function->module->faults);
	const char *ptx = function->module->ptx;
	if (!ptx || grid_x * grid_y * grid_z * block_y * block_z != 1 || !block_x || shared_bytes ||
	    stream || !arguments || extra)
		return INVALID_VALUE;
	if (strstr(setting("DOUBLE_FAULTS", ""), "cuLaunchKernel=idle"))
		return 0;
	cuda_result code = 0;
	for (unsigned i = 0; !code && i < block_x; i++)
		code = interpret(ptx, (struct thread){.index = i, .arguments = arguments});
	return code;
}
