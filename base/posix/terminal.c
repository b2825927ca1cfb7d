#include "base/terminal.h"

#include <errno.h>
#include <locale.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

#include "base/memory.h"

bool terminal_is(FILE *stream)
{
	return isatty(fileno(stream));
}

bool terminal_takes_escapes(FILE *stream)
{
	return terminal_is(stream) && !terminal_is_dumb();
}

unsigned terminal_own_columns(FILE *stream)
{
	struct winsize size;
	return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

bool terminal_usually_takes_utf8(void)
{
	return false;
}

int stream_write(FILE *stream, struct bytes bytes)
{
	if (fwrite(bytes.data, 1, bytes.size, stream) == bytes.size && fflush(stream) == 0)
		return 0;
	return errno ? errno : EIO;
}

void terminal_set_locale(void)
{
	static const char *const candidates[] = {"C.UTF-8", "en_US.UTF-8", ""};
	array_each (name, candidates)
		if (setlocale(LC_CTYPE, *name))
			return;
}

unsigned terminal_character_width(uint32_t code_point)
{
	int width = wcwidth((wchar_t)code_point);
	return width < 0 ? 1 : (unsigned)width;
}
