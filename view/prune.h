// What pruning would do, or has done.
#pragma once

#include "analysis/savings/prune_plan.h"
#include "view/out/json.h"
#include "view/out/screen.h"

struct pruned_file {
	uint64_t size; // afterwards; 0 if it was not changed
	char *detail;  // why its layout was not understood, or NULL
};

struct written_file {
	char *path;
	uint64_t before, after;
};

struct prune_result {
	bool compresses;	   // given
	struct pruned_file *files; // as the plan's
	size_t count;
	VECTOR(struct written_file) written;
	char *failed_path; // or NULL
	struct error failure;
};

struct prune_view {
	struct screen *screen;
	const struct model *model;
	const struct prune_request *request;
	const struct prune_plan *plan;
	const struct prune_result *result; // NULL for a plan alone
	bool verbose;
};

void prune_print(const struct prune_view *view);
// Adds its keys to the open object.
void prune_write(const struct prune_view *view, struct json *json);
// "fatscope prune --gpu 8.6 -o lean/ PATH", with the model's operands; nothing for an empty
// request.
void print_prune_command(struct output *out, const char *label, const struct model *model,
			 const struct prune_request *request);
