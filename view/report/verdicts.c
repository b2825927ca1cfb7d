// The report's matrix of builds by GPUs.
#include "view/check/diagnosis.h"
#include "view/report/report.h"
#include "view/words/few.h"
#include "view/words/reasons.h"

#define MOST_ROWS 60

// Its row names the build.
static const char *place_of(const struct host_file *file)
{
	return file->place ? file->place : file->node->path;
}

static void write_explanation(struct json *json, const struct answer *answer,
			      const struct file_verdict *result)
{
	AUTO(string_list_release) string_list reasons = {0};
	AUTO_BUFFER text = {0};
	diagnosis_list_reasons(answer, result, &reasons);
	vector_each (reason, &reasons)
		buffer_join(&text, " ", "%s", *reason);
	json_string(json, "file", place_of(result->needs->file));
	json_string(json, "why", buffer_text(&text));
	text.size = 0;
	diagnosis_describe_cure(answer, result, &text);
	json_string(json, "cure", buffer_text(&text));
}

static bool row_has_build(const struct check_row *row, size_t build)
{
	vector_each (index, &row->builds)
		if (*index == build)
			return true;
	return false;
}

static void write_exceptions(struct json *json, const struct answer *answer,
			     const struct check_row *row)
{
	AUTO_BUFFER text = {0};
	size_t count = 0;
	json_each (json, "exceptions", exception, &answer->exceptions) {
		if (!row_has_build(row, exception->needs->build) || count++ >= FEW_NAMES)
			continue;
		text.size = 0;
		buffer_printf(&text, "%s: ", place_of(exception->needs->file));
		describe_reason(exception->reason, exception->needs, &text);
		json_string(json, NULL, buffer_text(&text));
	}
	json_number(json, "exception_count", count);
}

static void write_cell(struct json *json, const struct check *check, const struct gpu_check *gpu,
		       size_t row)
{
	const struct build_verdict *build = &gpu->rows[row].worst;
	json_row(json, NULL);
	json_string(json, "verdict", verdict_name(build->verdict));
	json_string(json, "driver",
		    build->oldest_driver ? driver_name(build->oldest_driver).text : NULL);
	if (build->verdict != VERDICT_NATIVE && build->decisive && build->decisive->diagnosis)
		write_explanation(json, &gpu->answer, build->decisive);
	if (build->verdict != VERDICT_NONE)
		write_exceptions(json, &gpu->answer, &check->rows.items[row]);
	json_close(json);
}

static bool has_kernels(const struct check *check, size_t row)
{
	return check->gpus.items->rows[row].worst.has_kernels;
}

// Returns how many were left out.
static size_t write_rows(struct json *json, const struct check *check, bool is_baseline)
{
	size_t count = 0;
	for (size_t row = 0; row < check->rows.count; row++) {
		if (!has_kernels(check, row) || count++ >= MOST_ROWS)
			continue;
		json_object(json, NULL);
		json_string(json, "name", check->rows.items[row].name);
		json_bool(json, "baseline", is_baseline);
		json_each (json, "cells", gpu, &check->gpus)
			write_cell(json, check, gpu, row);
		json_close(json);
	}
	return count - MIN(count, MOST_ROWS);
}

void report_write_verdicts(const struct report *report, struct json *json)
{
	json_each (json, "gpus", gpu, &report->check->gpus) {
		const struct answer *answer = &gpu->answer;
		const struct architecture *architecture = architecture_of(answer->platform.sm);
		json_row(json, NULL);
		json_string(json, "gpu", capability_name(architecture->sm).text);
		json_string(json, "generation", architecture->generation);
		json_string(json, "example", architecture->example);
		json_string(json, "verdict",
			    answer->counted ? verdict_name(answer->verdict) : NULL);
		json_optional(json, "driver", answer->oldest_driver,
			      branch_of_cuda(answer->oldest_driver));
		json_close(json);
	}
	json_array(json, "builds");
	size_t omitted = write_rows(json, report->check, false);
	if (report->baseline)
		omitted += write_rows(json, report->baseline, true);
	json_close(json);
	json_number(json, "omitted_builds", omitted);
}
