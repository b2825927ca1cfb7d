#include "base/terminal.h"
#include "view/jit/jit.h"
#include "view/out/units.h"

#define SECONDS_BEFORE_PROGRESS 0.3
#define SECONDS_BEFORE_ESTIMATE 2

void jit_draw_progress(void *context, const struct trial_progress *progress)
{
	enum { COLUMNS_FOR_ESTIMATE = 72 };
	struct jit_meter *meter = context;
	double now = clock_seconds();
	double elapsed = now - meter->started;
	if (!meter->is_shown || now - meter->last_drawn < SECONDS_BEFORE_PROGRESS)
		return;
	meter->last_drawn = now;
	meter->view->screen->bar.drawn = true;
	fprintf(stderr, "\r\033[K%s of %s", as_count(progress->done).text,
		as_many(progress->total, jit_noun(meter->view->jit)).text);
	if (terminal_columns(stderr) < COLUMNS_FOR_ESTIMATE)
		return;
	if (progress->failed)
		fprintf(stderr, ", %s failed", as_count(progress->failed).text);
	// Compile time goes roughly with size.
	if (progress->bytes_done && elapsed >= SECONDS_BEFORE_ESTIMATE)
		fprintf(stderr, ", about %s left",
			as_duration(elapsed *
				    (double)(progress->bytes_total - progress->bytes_done) /
				    (double)progress->bytes_done)
				.text);
}
