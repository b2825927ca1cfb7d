#include "base/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>

#include "base/windows/win32.h"

#define ESCAPE_MODES (ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING)

static HANDLE handle_of_stream(FILE *stream)
{
	return GetStdHandle(stream == stdin    ? STD_INPUT_HANDLE
			    : stream == stdout ? STD_OUTPUT_HANDLE
					       : STD_ERROR_HANDLE);
}

// The console's mode outlasts us.
static struct console {
	HANDLE handle;
	DWORD mode;
} changed[2];

void console_prepare(void)
{
	FILE *streams[] = {stdout, stderr};
	for (size_t i = 0; i < COUNT_OF(streams); i++) {
		struct console console = {handle_of_stream(streams[i]), 0};
		_setmode(_fileno(streams[i]), _O_BINARY);
		if (GetConsoleMode(console.handle, &console.mode) &&
		    (console.mode & ESCAPE_MODES) != ESCAPE_MODES &&
		    SetConsoleMode(console.handle, console.mode | ESCAPE_MODES))
			changed[i] = console;
	}
	atexit(console_restore);
}

void console_restore(void)
{
	array_each (console, changed)
		if (console->handle)
			SetConsoleMode(console->handle, console->mode);
}

// Not isatty(), which says so of NUL too.
bool terminal_is(FILE *stream)
{
	return GetConsoleMode(handle_of_stream(stream), &(DWORD){0});
}

bool terminal_takes_escapes(FILE *stream)
{
	DWORD mode = 0;
	return GetConsoleMode(handle_of_stream(stream), &mode) &&
	       (mode & ESCAPE_MODES) == ESCAPE_MODES && !terminal_is_dumb();
}

unsigned terminal_own_columns(FILE *stream)
{
	CONSOLE_SCREEN_BUFFER_INFO screen;
	if (!GetConsoleScreenBufferInfo(handle_of_stream(stream), &screen))
		return 0;
	return (unsigned)(screen.srWindow.Right - screen.srWindow.Left + 1);
}

// PowerShell and `more` read a pipe in the console's code page.
bool terminal_usually_takes_utf8(void)
{
	return GetFileType(handle_of_stream(stdout)) != FILE_TYPE_PIPE ||
	       GetConsoleOutputCP() == CP_UTF8;
}

// As UTF-16, so that the console's code page does not matter.
static bool write_to_console(HANDLE console, struct bytes text)
{
	enum { PIECE = 8192 };
	AUTO_FREE wchar_t *wide = wide_from(text);
	if (!wide)
		return failed_in_windows();
	DWORD written = 0;
	for (const wchar_t *at = wide; *at; at += written) {
		DWORD count = (DWORD)wcsnlen(at, PIECE);
		count += IS_HIGH_SURROGATE(at[count - 1]) && at[count];
		if (!WriteConsoleW(console, at, count, &written, NULL))
			return failed_in_windows();
	}
	return true;
}

int stream_write(FILE *stream, struct bytes bytes)
{
	HANDLE handle = handle_of_stream(stream);
	bool written = terminal_is(stream) ? write_to_console(handle, bytes)
					   : descriptor_write(HandleToLong(handle), bytes);
	return written ? 0 : errno;
}

// libarchive is built to work in UTF-8: see packaging/windows/libarchive/locale.h.
void terminal_set_locale(void)
{
}

// Windows has no wcwidth(). These are the large blocks of Unicode that do not take one column.
unsigned terminal_character_width(uint32_t code_point)
{
	static const struct {
		uint32_t first, last;
		unsigned width;
	} blocks[] = {
		{0x300, 0x36f, 0},     {0x1100, 0x115f, 2},   {0x1160, 0x11ff, 0},
		{0x1ab0, 0x1aff, 0},   {0x1dc0, 0x1dff, 0},   {0x200b, 0x200f, 0},
		{0x20d0, 0x20ff, 0},   {0x3099, 0x309a, 0},   {0x2e80, 0xa4cf, 2},
		{0xac00, 0xd7a3, 2},   {0xf900, 0xfaff, 2},   {0xfe00, 0xfe0f, 0},
		{0xfe30, 0xfe6f, 2},   {0xff01, 0xff60, 2},   {0xffe0, 0xffe6, 2},
		{0x1f300, 0x1f64f, 2}, {0x1f680, 0x1f6ff, 2}, {0x1f900, 0x1faff, 2},
		{0x20000, 0x3fffd, 2},
	};
	array_each (block, blocks)
		if (code_point >= block->first && code_point <= block->last)
			return block->width;
	return 1;
}
