#include "view/out/screen.h"

#include "view/out/units.h"

PRINTF(3, 0)
static void screen_complain(struct screen *screen, enum style style, const char *format,
			    va_list arguments)
{
	AUTO_BUFFER text = {0};
	buffer_vprintf(&text, format, arguments);
	output_flush(&screen->out);
	print(&screen->err, style, "fatscope:");
	print_line(&screen->err, PLAIN, " %s", buffer_text(&text));
	output_flush(&screen->err);
}

void screen_note(struct screen *screen, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	screen_complain(screen, DOUBTFUL, format, arguments);
	va_end(arguments);
}

void screen_error(struct screen *screen, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	screen_complain(screen, BAD, format, arguments);
	va_end(arguments);
}

void screen_finish(struct screen *screen)
{
	const struct demangling_job *job = &screen->demangling;
	if (job->too_long)
		screen_note(screen, "left %s mangled: longer than --max-mangled allows",
			    as_many(job->too_long, "name").text);
	if (job->too_large)
		screen_note(screen, "left %s mangled: longer than --max-demangled allows",
			    as_many(job->too_large, "name").text);
	output_flush(&screen->out);
	output_flush(&screen->err);
}

void screen_release(struct screen *screen)
{
	progress_bar_stop(&screen->bar);
	output_release(&screen->out);
	output_release(&screen->err);
}
