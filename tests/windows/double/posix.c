#include "tests/windows/double/posix.h"

#include <windows.h>

char *strndup(const char *text, size_t most)
{
	size_t length = strnlen(text, most);
	char *copy = calloc(length + 1, 1);
	return copy ? memcpy(copy, text, length) : NULL;
}

char *strsep(char **rest, const char *separators)
{
	char *word = *rest;
	*rest = word ? strpbrk(word, separators) : NULL;
	if (*rest)
		*(*rest)++ = '\0';
	return word;
}

void pause(void)
{
	Sleep(INFINITE);
}

int linux_process_number(void)
{
	enum { LINUX_GETPID = 39 };
	long long result = LINUX_GETPID;
	__asm__ volatile("syscall" : "+a"(result) : : "rcx", "r11", "memory");
	return (int)result;
}

void crash(void)
{
	(fflush)(stderr);
	RaiseException(EXCEPTION_ACCESS_VIOLATION, EXCEPTION_NONCONTINUABLE, 0, NULL);
}

int lock_for_good(int descriptor)
{
	// NOLINTNEXTLINE(performance-no-int-to-ptr): the C library gives the handle as a number
	return LockFile((HANDLE)_get_osfhandle(descriptor), 0, 0, 1, 0) ? 0 : -1;
}

static struct {
	FILE *stream;
	char **bytes;
	size_t *size;
} memory;

FILE *open_memstream(char **bytes, size_t *size)
{
	memory.bytes = bytes;
	memory.size = size;
	return memory.stream = tmpfile();
}

int flush_memory(FILE *stream)
{
	if (stream != memory.stream)
		return (fflush)(stream);
	size_t size = (size_t)ftell(stream);
	free(*memory.bytes);
	*memory.bytes = calloc(size + 1, 1);
	rewind(stream);
	*memory.size = *memory.bytes ? fread(*memory.bytes, 1, size, stream) : 0;
	return fseek(stream, 0, SEEK_END);
}
