#include "view/out/progress_bar.h"

#include "base/memory.h"
#include "base/terminal.h"
#include "base/text.h"
#include "view/out/units.h"

#define QUIET_TICKS 3
#define BAR_COLUMNS 24
#define ERASE_LINE "\r\033[K"

static void draw(void *context)
{
	struct progress_bar *bar = context;
	const char *activity = bar->progress.activity;
	uint64_t total = bar->progress.total;
	uint64_t done = bar->progress.done;
	if (++bar->ticks <= QUIET_TICKS || !activity)
		return;
	bar->drawn = true;
	char line[512];
	if (total && terminal_columns(stderr) > 2 * BAR_COLUMNS)
		snprintf(line, sizeof(line), ERASE_LINE "%s %4s %s", activity,
			 as_share(MIN(done, total), total).text,
			 as_bar(done, total, BAR_COLUMNS, terminal_takes_utf8()).text);
	else
		snprintf(line, sizeof(line), ERASE_LINE "%s %s", activity,
			 (text_equal(activity, "reading") ? as_size : as_count)(done).text);
	stream_write(stderr, bytes_of(line));
}

void progress_bar_start(struct progress_bar *bar)
{
	if (!bar->ticker.running && terminal_takes_escapes(stderr))
		ticker_start(&bar->ticker, draw, bar);
}

void progress_bar_stop(struct progress_bar *bar)
{
	ticker_stop(&bar->ticker);
	if (bar->drawn)
		stream_write(stderr, LITERAL(ERASE_LINE));
	bar->drawn = false;
}
