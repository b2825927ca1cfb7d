// jit's results in words, as text and as JSON.
#pragma once

#include "jit/jit.h"
#include "view/out/screen.h"

struct jit_view {
	const struct jit *jit;
	struct screen *screen;
	bool verbose;
};

void jit_show(const struct jit_view *view);

// The progress line, as a trial_watcher. It counts modules, where the usual bar counts bytes.
struct jit_meter {
	const struct jit_view *view;
	bool is_shown;
	double started, last_drawn;
};

trial_watcher jit_draw_progress;

// What the files of this view share.

// What was tried, for the sentences about it.
struct subject {
	const struct trial_result *result;
	struct target target; // its kind is 0 if there is none
	unsigned isa;
};

struct subject jit_subject(const struct trial *trial);
struct subject jit_probe_subject(const struct header_probe *probe);
const char *trial_status_name(enum trial_status status);
const char *jit_prediction_name(enum outcome outcome);
// NULL for none.
const char *jit_cause_name(enum cause cause);
// These append nothing when there is nothing to say.
void jit_explain(const struct jit *jit, struct subject subject, struct buffer *into);
void jit_advise(const struct jit *jit, struct subject subject, struct buffer *into);
void jit_explain_untried(const struct jit *jit, const struct jit_file *file, struct buffer *into);
void jit_explain_disagreement(const struct trial *trial, struct buffer *into);

void jit_print_files(const struct jit_view *view);
// `what` starts the sentence: "Container 3".
void jit_print_failure(const struct jit_view *view, const char *what, struct subject subject);
void jit_write_json(const struct jit_view *view);

static inline const char *jit_noun(const struct jit *jit)
{
	return jit->options.containers ? "container" : "module";
}
