// check's result as text and as JSON.
#pragma once

#include "analysis/check.h"
#include "view/screen.h"

struct check_view {
	const struct check *check;
	struct screen *screen;
	bool verbose;
};

void check_show(const struct check_view *view);

// What the files of this view share.

static inline enum style verdict_style(enum verdict verdict)
{
	return verdict == VERDICT_NATIVE ? GOOD : verdict <= VERDICT_UNCERTAIN ? DOUBTFUL : BAD;
}

const char *stub_sign_name(enum stub_sign sign);

void check_print_exceptions(const struct check_view *view, const struct answer *answer);
void check_print_stubs(const struct check_view *view, const struct gpu_check *gpu);
void check_print_survey(const struct check_view *view);
void check_print_each(const struct check_view *view);
void check_write_json(const struct check_view *view);
