#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_set(struct error *error, enum error_kind kind, uint64_t offset, const char *format, ...)
{
	// Formatted aside, since an argument may be the old message.
	struct error made = {.kind = kind, .offset = offset};
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(made.message, sizeof(made.message), format, arguments);
	va_end(arguments);
	*error = made;
}

void error_set_system(struct error *error, uint64_t offset, const char *format, ...)
{
	int code = errno;
	char action[256];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(action, sizeof(action), format, arguments);
	va_end(arguments);
	error_set(error, code == ENOMEM ? ERROR_MEMORY : ERROR_IO, offset, "%s: %s", action,
		  system_error_text(code).text);
}
