// "builds" describes each build. The other keys compare the last with the first.
#include "cmd/diff.h"
#include "view/gpu_changes.h"
#include "view/names.h"

static void write_build(struct json *json, const struct diff_view *view, size_t index)
{
	const struct build *build = &view->diff->builds[index];
	unsigned branch = build->cuda_floor ? branch_of_cuda(build->cuda_floor) : 0;
	json_object(json, NULL);
	json_string(json, "path", view->session->operands.items[index]);
	json_bool(json, "complete", build->is_whole);
	json_bool(json, "differs", build->differs);
	json_version(json, "toolkit", build->coverage.toolkit.newest);
	json_optional(json, "driver_floor", branch, branch);
	json_version(json, "driver_floor_cuda", build->cuda_floor);
	json_coverage(json, &build->coverage);
	json_close(json);
}

static void write_libraries(struct json *json, const struct diff *diff)
{
	json_array(json, "libraries");
	for (size_t row = 0; row < pairing_rows(&diff->pairing); row++) {
		struct host_file **files = pairing_row(&diff->pairing, row);
		json_row(json, NULL);
		json_string(json, "status",
			    library_status_name(diff_library(diff, row, diff->count - 1)));
		json_array(json, "paths");
		for (size_t i = 0; i < diff->count; i++)
			json_string(json, NULL, files[i] ? files[i]->path : NULL);
		json_close(json);
		json_array(json, "stored_bytes");
		for (size_t i = 0; i < diff->count; i++)
			json_optional(json, NULL, files[i],
				      files[i] ? file_stored_bytes(diff, files[i]) : 0);
		json_close(json);
		json_close(json);
	}
	json_close(json);
}

static void write_side(struct json *json, const char *key, const struct kernel *kernel,
		       struct target target)
{
	if (!kernel)
		return;
	json_row(json, key);
	json_resources(json, kernel, target);
	json_close(json);
}

static void write_changes(struct json *json, struct session *session, const char *key,
			  const kernel_change_list *changes)
{
	AUTO_DEMANGLER demangler = {.session = session};
	json_array(json, key);
	vector_each (change, changes) {
		const struct name *name = (change->after ? change->after : change->before)->name;
		json_row(json, NULL);
		json_bytes(json, "name", name_bytes(name));
		json_string(json, "demangled", demangled(&demangler, name));
		json_string(json, "target", target_name(change->target).text);
		json_string(json, "path", change->file->path);
		write_side(json, "before", change->before, change->target);
		write_side(json, "after", change->after, change->target);
		json_close(json);
	}
	json_close(json);
}

static void write_kernels(struct json *json, struct session *session,
			  const struct kernel_diff *kernels)
{
	json_object(json, "kernels");
	json_array(json, "targets");
	vector_each (counts, &kernels->targets) {
		json_row(json, NULL);
		json_string(json, "target", target_name(counts->target).text);
		json_number(json, "paired", counts->paired);
		json_number(json, "changed", counts->changed);
		json_number(json, "added", counts->added);
		json_number(json, "removed", counts->removed);
		json_bool(json, "other_code_changed", counts->other_code_changed);
		json_bool(json, "complete", !counts->is_incomplete);
		json_close(json);
	}
	json_close(json);
	write_changes(json, session, "added", &kernels->added);
	write_changes(json, session, "removed", &kernels->removed);
	write_changes(json, session, "changed", &kernels->changed);
	json_close(json);
}

void diff_write_json(const struct diff_view *view)
{
	const struct diff *diff = view->diff;
	const struct build *last = &diff->builds[diff->count - 1];
	struct json json = json_start(&view->session->out);
	json_bool(&json, "same", !diff_differs(diff) && diff_is_whole(diff));
	json_array(&json, "violations");
	vector_each (violation, &view->violations)
		json_string(&json, NULL, *violation);
	json_close(&json);
	json_object(&json, "targets");
	json_targets(&json, "added", &last->added);
	json_targets(&json, "removed", &last->removed);
	json_targets(&json, "changed", &last->coverage_changed);
	json_close(&json);
	write_gpu_changes(&json, &last->gpus);

	json_array(&json, "builds");
	for (size_t i = 0; i < diff->count; i++)
		write_build(&json, view, i);
	json_close(&json);
	write_libraries(&json, diff);
	if (diff->request.with_kernels)
		write_kernels(&json, view->session, &last->kernels);
	json_finish(&json, diff->inventories, diff->count);
}
