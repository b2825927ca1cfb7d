// The HTML report. Its markup, style and scripts are the files of view/report/; what it shows is
// one JSON object, which view/report/data.d.ts describes.
#pragma once

#include "analysis/compare/diff.h"
#include "analysis/savings/advice.h"
#include "analysis/size/size_tree.h"
#include "analysis/verdict/check.h"
#include "view/out/json.h"

struct report {
	const model_list *models;  // the baseline, if there is one, and then the build
	const struct check *check; // a survey
	const struct size_tree *tree;
	const struct advice *advice;
	// Both are NULL without a baseline.
	const struct check *baseline;
	const struct diff *diff;
	struct demangler *demangler;
};

void report_write(const struct report *report, struct buffer *page);
// Whether a file that starts so is one of our reports.
bool report_has_mark(struct bytes head);

// What the files of this view share. Each adds keys to the open object.

void report_write_verdicts(const struct report *report, struct json *json);
void report_write_sizes(const struct report *report, struct json *json);
void report_write_changes(const struct report *report, struct json *json);
