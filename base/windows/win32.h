// For the files of this folder: Windows' own types, and the way to and from ours.
#pragma once

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "base/file.h"

static inline HANDLE handle_of(int descriptor)
{
	return LongToHandle(descriptor); // NOLINT(performance-no-int-to-ptr)
}

static inline struct file file_of_handle(HANDLE handle)
{
	return (struct file){.is_open = handle && handle != INVALID_HANDLE_VALUE,
			     .descriptor = HandleToLong(handle),
			     .status.type = FILE_OTHER};
}

// Sets errno from GetLastError(), and returns false.
bool failed_in_windows(void);
#define fail_windows(error, ...) (failed_in_windows(), fail_system(error, NO_OFFSET, __VA_ARGS__))

// These return a new string; or NULL, with the last error set. Half of a surrogate pair, which a
// file's name may hold, survives the round trip. Other bytes that are not UTF-8 become U+FFFD.
wchar_t *wide_from(struct bytes text);
char *narrow_from(const wchar_t *text);
// Absolute, as programs expect it.
wchar_t *full_path_from(const char *path);
// Absolute, in the form that may be long. Refuses the name of an alternate stream.
wchar_t *long_path_from(const char *path);
// With slashes, and without the mark of a long path.
char *path_from_wide(const wchar_t *path);
bool is_device_path(const wchar_t *path);

// The longest that a path, a variable or a command line can be, with its NUL.
#define LONGEST_WIDE 32768

// Shares the file with everyone, as POSIX does.
struct file open_path(const char *path, DWORD access, DWORD disposition, DWORD flags);
// Without links, as a new string; or NULL.
char *path_of_open_file(const struct file *file);
// Of a library or, for NULL, of this program.
char *path_of_module(HMODULE module);

void console_prepare(void);
void console_restore(void);

struct launch {
	const char *const *arguments;  // the first is the program's path
	const struct file *streams[3]; // its input, output and errors; NULL gives NUL
	const char *folder;	       // its current and its temporary folder; NULL for ours
	DWORD flags;
};

// The caller closes both handles.
bool launch_program(const struct launch *launch, PROCESS_INFORMATION *started, struct error *error);
// Whether the exit code is that of an exception that nothing handled.
bool is_crash_code(DWORD code);
