// Where the bytes go, and what could be cut.
#pragma once

#include "analysis/savings/advice.h"
#include "analysis/size/duplicates.h"
#include "analysis/size/sizes.h"
#include "view/out/json.h"
#include "view/out/screen.h"
#include "view/prune.h"

struct size_view {
	struct screen *screen;
	const struct model *model;
	const struct size_request *request;
	const struct sizes *sizes;
	// Each is NULL unless it was asked for.
	const struct drop *drop;
	const struct trim *limit;
	const struct duplicates *duplicates;
	const struct advice *advice;
	const struct prune_view *pruning;
	bool can_prune; // some file, without a rebuild
	size_t top;	// duplicates in each list; 0 for all
};

void size_show(const struct size_view *view);

// What the views of sizes share.

// "TARGET", "TEMPLATE", ...
const char *grouping_title(enum size_grouping grouping);
// Adds its three keys to the open object.
void json_cost(struct json *json, struct cost cost, bool is_packed);

void print_duplicates(const struct size_view *view);
void write_duplicates(const struct size_view *view, struct json *json);
void print_advice(const struct size_view *view);
void write_advice(struct json *json, const struct advice *advice, bool is_packed);
