// The report's comparison with a baseline.
#include "view/diff/diff.h"
#include "view/report/report.h"
#include "view/words/gpu_changes.h"

#define MOST_ROWS 200

static void write_pair(struct json *json, const char *name, const char *remark, uint64_t before,
		       uint64_t after)
{
	json_row(json, NULL);
	json_string(json, "name", name);
	json_string(json, "remark", remark);
	json_number(json, "before", before);
	json_number(json, "after", after);
	json_close(json);
}

static uint64_t bytes_of_target(const struct compared_build *build, struct target target)
{
	const struct target_coverage *row = coverage_find(&build->coverage, target);
	return row ? row->stored_bytes : 0;
}

static void write_targets(struct json *json, const struct diff *diff)
{
	const struct compared_build *after = &diff->builds[1];
	json_each (json, "targets", target, &diff->targets)
		write_pair(json, target_name(*target).text,
			   target_list_has(&after->added, *target)		? "added"
			   : target_list_has(&after->removed, *target)		? "removed"
			   : target_list_has(&after->coverage_changed, *target) ? "coverage"
										: "",
			   bytes_of_target(diff->builds, *target), bytes_of_target(after, *target));
}

static void write_libraries(struct json *json, const struct diff *diff)
{
	AUTO_FREE word_list names = {0};
	size_t count = 0;
	diff_name_libraries(diff, &names);
	json_array(json, "libraries");
	for (size_t row = 0; row < names.count; row++) {
		const struct library_cell *after = diff_library(diff, row, 1);
		if (after->status != LIBRARY_SAME && count++ < MOST_ROWS)
			write_pair(json, names.items[row],
				   after->status == LIBRARY_CHANGED
					   ? ""
					   : library_status_name(after->status),
				   diff_library(diff, row, 0)->stored_bytes, after->stored_bytes);
	}
	json_close(json);
	json_number(json, "library_count", count);
}

static void write_templates(struct json *json, const struct report *report)
{
	const struct diff *diff = report->diff;
	size_t count = 0;
	if (diff->request->grouping != SIZE_BY_TEMPLATE)
		return;
	json_each (json, "templates", row, &diff->sizes.rows)
		if (row->moved.stored && !row->is_overhead && count++ < MOST_ROWS)
			write_pair(json, name_to_fit(report->demangler, row->label, SIZE_MAX),
				   !diff->is_whole	   ? ""
				   : !row->costs[0].stored ? "added"
				   : !row->costs[1].stored ? "removed"
							   : "",
				   row->costs[0].stored, row->costs[1].stored);
	json_number(json, "template_count", count);
}

static void write_totals(struct json *json, const char *key, const struct compared_build *build)
{
	json_row(json, key);
	json_number(json, "package", build->package_bytes);
	json_number(json, "code", build->coverage.stored_bytes);
	json_driver(json, "driver_floor", build->driver_floor);
	json_close(json);
}

void report_write_changes(const struct report *report, struct json *json)
{
	const struct diff *diff = report->diff;
	json_object(json, "changes");
	json_string(json, "path", build_path(diff->builds));
	write_totals(json, "before", &diff->builds[0]);
	write_totals(json, "after", &diff->builds[1]);
	write_gpu_changes(json, &diff->builds[1].gpus);
	write_targets(json, diff);
	write_libraries(json, diff);
	write_templates(json, report);
	json_close(json);
}
