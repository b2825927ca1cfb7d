// check's result as text and as JSON.
#pragma once

#include "analysis/verdict/causes.h"
#include "view/out/json.h"
#include "view/out/screen.h"
#include "view/words/few.h"

struct check_view {
	const struct check *check;
	const cause_list *causes;
	const struct host_file *leading; // or NULL
	struct screen *screen;
	const char *python;	  // whose packages these are, or NULL
	const char *plain_folder; // an operand that looks like a Python, or NULL
	bool verbose, chose_python;
};

void check_show(const struct check_view *view);

// What the files of this view share.

static inline enum style verdict_style(enum verdict verdict)
{
	return verdict == VERDICT_NATIVE ? GOOD : verdict <= VERDICT_UNCERTAIN ? DOUBTFUL : BAD;
}

const char *stub_sign_name(enum stub_sign sign);

void check_describe_gpu(const struct gpu_check *gpu, struct buffer *into);
void check_describe_driver(const struct driver *driver, struct buffer *into);
// Why it is not native, in a few words.
void check_summarise_row(const struct gpu_check *gpu, size_t row, struct buffer *into);

void check_print_exceptions(const struct check_view *view, const struct answer *answer);
// For a yes: the excused files, in builds that count, that load only through the JIT.
void check_print_optional_jit(const struct check_view *view, const struct answer *answer);
void check_print_stubs(const struct check_view *view, const struct gpu_check *gpu);
// These two give what holds for any GPU, and for `gpu` unless that is NULL.
void check_print_faults(const struct check_view *view, const struct gpu_check *gpu);
void check_print_environment_notes(const struct check_view *view, const struct gpu_check *gpu);
// What was not checked, since it is not in the input.
void check_print_outside(const struct check_view *view);
// For named GPUs: the causes, and a yes for the others.
void check_print_answer(const struct check_view *view);
void check_print_causes(const struct check_view *view, bool only_for_any_gpu);
void check_print_detail(const struct check_view *view, const struct gpu_check *gpu);
void check_print_shadowing(const struct check_view *view, const struct shadowing *shadowing);
void check_print_loading(const struct check_view *view);
void check_write_environment(struct json *json, const struct check *check);
void check_print_survey(const struct check_view *view);
void check_print_each(const struct check_view *view);
void check_write_json(const struct check_view *view);
