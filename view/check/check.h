// check's result as text and as JSON.
#pragma once

#include "analysis/verdict/check.h"
#include "view/out/json.h"
#include "view/out/screen.h"
#include "view/words/few.h"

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

void check_describe_gpu(const struct gpu_check *gpu, struct buffer *into);
// Why it is not native, in a few words.
void check_summarise_row(const struct gpu_check *gpu, size_t row, struct buffer *into);

void check_print_exceptions(const struct check_view *view, const struct answer *answer);
// For a yes: the excused files, in builds that count, that load only through the JIT.
void check_print_optional_jit(const struct check_view *view, const struct answer *answer);
void check_print_stubs(const struct check_view *view, const struct gpu_check *gpu);
// These two give what holds for any GPU, and for `gpu` unless that is NULL. The first says how
// many it printed.
size_t check_print_faults(const struct check_view *view, const struct gpu_check *gpu);
void check_print_environment_notes(const struct check_view *view, const struct gpu_check *gpu);
void check_print_loading(const struct check_view *view);
void check_write_environment(struct json *json, const struct check *check);
void check_print_survey(const struct check_view *view);
void check_print_each(const struct check_view *view);
void check_write_json(const struct check_view *view);
