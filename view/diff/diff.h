// diff's result as text and as JSON.
#pragma once

#include "analysis/compare/diff.h"
#include "view/out/json.h"
#include "view/out/screen.h"

// A changed kernel, line by line.
struct listing_diff {
	const struct kernel_change *change;
	struct buffer hunks; // of a unified diff; empty if only numbers have shifted
};

struct listing_diffs {
	VECTOR(struct listing_diff) shown;
	size_t count; // with those that are not
};

struct diff_view {
	const struct diff *diff;
	struct screen *screen;
	bool verbose;
	const struct listing_diffs *listings; // or NULL
};

void diff_show(const struct diff_view *view);
// As --fail-on takes it.
const char *condition_name(enum condition condition);

// What the files of this view share.

// "A", "B", ...
static inline char build_letter(size_t index)
{
	return (char)('A' + index);
}

static inline const char *build_path(const struct compared_build *build)
{
	return build->model->operands.items->node->path;
}

const char *library_status_name(enum library_status status);
// One sentence for each condition of the gate that a build meets.
void diff_list_violations(const struct diff *diff, string_list *violations);

void diff_print_kernels(const struct diff_view *view, size_t build);
void diff_print_listings(const struct diff_view *view);
// What differs in a kernel that both builds have, in a few words.
const char *kernel_change_reason(const struct kernel_change *change);
void diff_note_doubts(const struct diff_view *view);
void diff_print_sizes(const struct diff_view *view);
void diff_write_sizes(const struct diff *diff, struct json *json);
// For each row of the pairing: its name, and its folders where another has that name too.
void diff_name_libraries(const struct diff *diff, word_list *names);
// Adds the keys that compare targets, GPUs, builds and libraries to the open object.
void diff_write_comparison(const struct diff *diff, struct json *json);
void diff_write_json(const struct diff_view *view);
