// The double's start-up, devices and contexts, and the faults that it injects.
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "tests/libcuda_double/double.h"

struct CUctx_st {
	unsigned sm;
};

static pid_t initialised_in;
static struct CUctx_st primary;
static cuda_context current;
static cuda_result sticky;

const char *setting(const char *name, const char *otherwise)
{
	const char *value = getenv(name);
	return value ? value : otherwise;
}

static unsigned dotted(const char *text, unsigned scale)
{
	char *end;
	unsigned long major = strtoul(text, &end, 10);
	return (unsigned)(major * scale + (*end == '.' ? strtoul(end + 1, NULL, 10) : 0));
}

unsigned driver_cuda(void)
{
	return dotted(setting("DOUBLE_CUDA", "13.0"), 100);
}

unsigned current_sm(void)
{
	return current->sm;
}

// The text of a GPU's item, up to the end of the list; or NULL.
static const char *gpu_item(int ordinal)
{
	const char *item = setting("DOUBLE_GPUS", "8.6");
	for (; item && ordinal > 0; ordinal--)
		item = strchr(item, ',') ? strchr(item, ',') + 1 : NULL;
	return item && *item && !ordinal ? item : NULL;
}

static void log_call(const char *call)
{
	FILE *log = getenv("DOUBLE_LOG") ? fopen(setting("DOUBLE_LOG", ""), "ae") : NULL;
	if (!log)
		return;
	fprintf(log, "%d %s", getpid(), call);
	for (char **variable = environ; strcmp(call, "cuInit") == 0 && *variable; variable++)
		if (strncmp(*variable, "CUDA_", 5) == 0)
			fprintf(log, " %s", *variable);
	fputc('\n', log);
	fclose(log);
}

cuda_result inject(const char *faults, const char *call)
{
	char key[64];
	snprintf(key, sizeof(key), "%s=", call);
	const char *fault = faults ? strstr(faults, key) : NULL;
	if (!fault)
		return 0;
	fault += strlen(key);
	while (strncmp(fault, "hang", 4) == 0)
		pause();
	if (strncmp(fault, "crash", 5) == 0) {
		fputs("the test double crashes on request\n", stderr);
		signal(SIGSEGV, SIG_DFL); // a sanitizer would report it
		raise(SIGSEGV);
	}
	cuda_result code = (cuda_result)strtoul(fault, NULL, 10);
	if (code >= DRIVER_ILLEGAL_ADDRESS && code < 800)
		sticky = code;
	return code;
}

cuda_result enter(const char *call, enum need need, const char *module_faults)
{
	log_call(call);
	cuda_result code = inject(getenv("DOUBLE_FAULTS"), "*");
	if (code)
		return code;
	// As with the real driver, the child of a process that has called cuInit gets nothing.
	if (initialised_in ? initialised_in != getpid() : need != NEEDS_NOTHING)
		return NOT_INITIALIZED;
	if (need == NEEDS_CONTEXT && (sticky || !current))
		return sticky ? sticky : INVALID_CONTEXT;
	code = inject(getenv("DOUBLE_FAULTS"), call);
	return code ? code : inject(module_faults, call);
}

cuda_result cuDriverGetVersion(int *version)
{
	ENTER(NEEDS_NOTHING, NULL);
	*version = (int)(driver_cuda() / 100 * 1000 + driver_cuda() % 100 * 10);
	return 0;
}

cuda_result cuGetErrorName(cuda_result code, const char **name)
{
	ENTER(NEEDS_NOTHING, NULL);
#define NAME(suffix, value)                                                                        \
	if (code == (value))                                                                       \
		*name = "CUDA_ERROR_" #suffix;
	*name = NULL;
	CUDA_ERRORS(NAME)
	NAME(NOT_INITIALIZED, NOT_INITIALIZED)
	NAME(INVALID_CONTEXT, INVALID_CONTEXT)
	return *name ? 0 : INVALID_VALUE;
}

cuda_result cuInit(unsigned flags)
{
	ENTER(NEEDS_NOTHING, NULL);
	if (flags || !gpu_item(0))
		return flags ? INVALID_VALUE : DRIVER_NO_DEVICE;
	initialised_in = getpid();
	return 0;
}

cuda_result cuDeviceGetCount(int *count)
{
	ENTER(NEEDS_INIT, NULL);
	for (*count = 0; gpu_item(*count);)
		++*count;
	return 0;
}

// Handles differ from ordinals, so that a caller which mixes them up is caught.
enum { FIRST_HANDLE = 1000 };

cuda_result cuDeviceGet(int *device, int ordinal)
{
	ENTER(NEEDS_INIT, NULL);
	*device = FIRST_HANDLE + ordinal;
	return gpu_item(ordinal) ? 0 : INVALID_DEVICE;
}

cuda_result cuDeviceGetName(char *name, int size, int device)
{
	ENTER(NEEDS_INIT, NULL);
	const char *item = gpu_item(device - FIRST_HANDLE);
	if (!item)
		return INVALID_DEVICE;
	item += strcspn(item, "=,");
	const char *given = *item == '=' ? item + 1 : "TEST DOUBLE";
	snprintf(name, (size_t)size, "%.*s", (int)strcspn(given, ","), given);
	return 0;
}

cuda_result cuDeviceGetAttribute(int *value, unsigned attribute, int device)
{
	ENTER(NEEDS_INIT, NULL);
	const char *item = gpu_item(device - FIRST_HANDLE);
	if (!item)
		return INVALID_DEVICE;
	if (attribute == ATTRIBUTE_COMPUTE_MODE) {
		long prohibited = strtol(setting("DOUBLE_PROHIBITED", "-1"), NULL, 10);
		*value = device - FIRST_HANDLE == prohibited ? COMPUTE_MODE_PROHIBITED : 0;
		return 0;
	}
	unsigned sm = dotted(item, 10);
	*value = (int)(attribute == ATTRIBUTE_MAJOR ? sm / 10 : sm % 10);
	return attribute == ATTRIBUTE_MAJOR || attribute == ATTRIBUTE_MINOR ? 0 : INVALID_VALUE;
}

cuda_result cuDevicePrimaryCtxRetain(cuda_context *context, int device)
{
	ENTER(NEEDS_INIT, NULL);
	const char *item = gpu_item(device - FIRST_HANDLE);
	const char *lock = getenv("DOUBLE_EXCLUSIVE");
	if (!item)
		return INVALID_DEVICE;
	// The lock is held until the process ends.
	if (lock && flock(open(lock, O_RDWR | O_CREAT | O_CLOEXEC, 0600), LOCK_EX | LOCK_NB) != 0)
		return DRIVER_DEVICE_UNAVAILABLE;
	primary.sm = dotted(item, 10);
	*context = &primary;
	return 0;
}

cuda_result cuDevicePrimaryCtxRelease_v2(int device)
{
	ENTER(NEEDS_INIT, NULL);
	if (!gpu_item(device - FIRST_HANDLE) || !primary.sm)
		return INVALID_CONTEXT;
	primary.sm = 0;
	current = NULL;
	return 0;
}

cuda_result cuCtxSetCurrent(cuda_context context)
{
	ENTER(NEEDS_INIT, NULL);
	if (context && (context != &primary || !primary.sm))
		return INVALID_CONTEXT;
	current = context;
	return 0;
}

cuda_result cuCtxSynchronize(void)
{
	ENTER(NEEDS_CONTEXT, NULL);
	return 0;
}
