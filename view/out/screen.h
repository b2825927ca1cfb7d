// Where a command's views go: standard output, standard error and the progress bar.
#pragma once

#include "model/demangler.h"
#include "view/out/output.h"

struct screen {
	struct output out, err;
	struct progress_bar bar;
	struct demangling_job demangling;
	bool is_brief;	    // the answer has the warnings that matter
	bool has_explained; // why there is no device code
};

static inline bool screen_wants_json(const struct screen *screen)
{
	return screen->out.format == FORMAT_JSON;
}

// "fatscope: ..." on standard error.
PRINTF(2, 3) void screen_note(struct screen *screen, const char *format, ...);
PRINTF(2, 3) void screen_error(struct screen *screen, const char *format, ...);

// Says how many names a limit left mangled, and flushes both streams.
void screen_finish(struct screen *screen);
void screen_release(struct screen *screen);
