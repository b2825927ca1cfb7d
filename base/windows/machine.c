// The small things of error.h, memory.h and parallel.h.
#include <errno.h>
#include <stdio.h>

#include "base/parallel.h"
#include "base/windows/win32.h"

// An errno from here on is one of Windows' own codes.
#define FIRST_WINDOWS_CODE 0x10000

bool failed_in_windows(void)
{
	static const struct {
		DWORD windows;
		int posix;
	} codes[] = {
		{ERROR_FILE_NOT_FOUND, ENOENT},	   {ERROR_PATH_NOT_FOUND, ENOENT},
		{ERROR_INVALID_NAME, ENOENT},	   {ERROR_BAD_PATHNAME, ENOENT},
		{ERROR_DIRECTORY, ENOTDIR},	   {ERROR_CANT_RESOLVE_FILENAME, ELOOP},
		{ERROR_ACCESS_DENIED, EACCES},	   {ERROR_FILE_EXISTS, EEXIST},
		{ERROR_ALREADY_EXISTS, EEXIST},	   {ERROR_DISK_FULL, ENOSPC},
		{ERROR_NOT_ENOUGH_MEMORY, ENOMEM}, {ERROR_OUTOFMEMORY, ENOMEM},
		{ERROR_BROKEN_PIPE, EPIPE},	   {ERROR_NO_DATA, EPIPE},
		{ERROR_PIPE_NOT_CONNECTED, EPIPE},
	};
	DWORD code = GetLastError();
	errno = FIRST_WINDOWS_CODE + (int)(code & 0xffff);
	array_each (row, codes)
		if (row->windows == code)
			errno = row->posix;
	return false;
}

struct system_error_text system_error_text(int code)
{
	struct system_error_text reason;
	wchar_t wide[512];
	if (code == ELOOP) // which Microsoft's C library has no words for
		code = FIRST_WINDOWS_CODE + ERROR_CANT_RESOLVE_FILENAME;
	if (code < FIRST_WINDOWS_CODE) {
		snprintf(reason.text, sizeof(reason.text), "%s", strerror(code));
		return reason;
	}
	code -= FIRST_WINDOWS_CODE;
	DWORD how = FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS |
		    FORMAT_MESSAGE_MAX_WIDTH_MASK;
	AUTO_FREE char *text = FormatMessageW(how, NULL, (DWORD)code, 0, wide, COUNT_OF(wide), NULL)
				       ? narrow_from(wide)
				       : NULL;
	struct bytes words = text_trim(bytes_of(text ? text : ""));
	words.size -= words.size && words.data[words.size - 1] == '.';
	if (words.size)
		snprintf(reason.text, sizeof(reason.text), "%.*s", (int)words.size, words.data);
	else
		snprintf(reason.text, sizeof(reason.text), "Windows error %d", code);
	return reason;
}

// Windows grants large pages only with a privilege.
void memory_prefer_large_pages(void *start UNUSED, size_t size UNUSED)
{
}

unsigned cpu_count(void)
{
	DWORD_PTR allowed = 0;
	DWORD_PTR all = 0;
	// There is no mask for a process that spans several groups of CPUs.
	if (GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all) && allowed)
		return (unsigned)__builtin_popcountll(allowed);
	return MAX(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS), 1);
}

// The linker sets it.
size_t stack_limit(void)
{
	return SIZE_MAX;
}

unsigned cpu_level(void)
{
	return 1;
}
