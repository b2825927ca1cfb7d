// "builds" describes each build. The other keys compare the last with the first.
#include "model/demangler.h"
#include "view/diff/diff.h"
#include "view/words/gpu_changes.h"

static void write_build(struct json *json, const struct compared_build *build)
{
	json_object(json, NULL);
	json_string(json, "path", build_path(build));
	json_bool(json, "complete", build->is_whole);
	json_bool(json, "differs", build->differs);
	json_optional(json, "packed_bytes", build->package_bytes, build->package_bytes);
	json_version(json, "toolkit", build->coverage.toolkit.newest);
	json_driver(json, "driver_floor", build->driver_floor);
	json_each (json, "gpus", gpu, &build->support.gpus) {
		json_row(json, NULL);
		json_string(json, "gpu", capability_name(gpu->sm).text);
		json_string(json, "verdict", verdict_name(gpu->verdict));
		json_driver(json, "oldest_driver", gpu->oldest_driver);
		json_close(json);
	}
	json_coverage(json, &build->coverage);
	json_close(json);
}

static void write_libraries(struct json *json, const struct diff *diff)
{
	AUTO_FREE word_list names = {0};
	diff_name_libraries(diff, &names);
	json_array(json, "libraries");
	for (size_t row = 0; row < names.count; row++) {
		const struct host_file **files = pairing_row(&diff->pairing, row);
		json_row(json, NULL);
		json_string(json, "name", names.items[row]);
		json_string(json, "status",
			    library_status_name(diff_library(diff, row, diff->count - 1)->status));
		json_array(json, "paths");
		for (size_t i = 0; i < diff->count; i++)
			json_string(json, NULL, files[i] ? files[i]->node->path : NULL);
		json_close(json);
		json_array(json, "stored_bytes");
		for (size_t i = 0; i < diff->count; i++)
			json_optional(json, NULL, files[i],
				      diff_library(diff, row, i)->stored_bytes);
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

static void write_changes(struct json *json, struct screen *screen, const char *key,
			  const kernel_change_list *changes)
{
	AUTO_DEMANGLER demangler = {.job = &screen->demangling};
	json_each (json, key, change, changes) {
		const struct name *name = (change->after ? change->after : change->before)->name;
		json_row(json, NULL);
		json_bytes(json, "name", name_bytes(name));
		json_string(json, "demangled", demangled(&demangler, name));
		json_string(json, "target", target_name(change->target).text);
		json_string(json, "path", change->file->node->path);
		if (change->before && change->after)
			json_string(json, "reason", kernel_change_reason(change));
		write_side(json, "before", change->before, change->target);
		write_side(json, "after", change->after, change->target);
		json_close(json);
	}
}

static void write_kernels(struct json *json, struct screen *screen,
			  const struct kernel_diff *kernels)
{
	json_object(json, "kernels");
	json_each (json, "targets", counts, &kernels->targets) {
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
	write_changes(json, screen, "added", &kernels->added);
	write_changes(json, screen, "removed", &kernels->removed);
	write_changes(json, screen, "changed", &kernels->changed);
	json_close(json);
}

static void write_listings(struct json *json, const struct listing_diffs *listings)
{
	json_each (json, "listings", listing, &listings->shown) {
		json_object(json, NULL);
		json_bytes(json, "name", name_bytes(listing->change->after->name));
		json_string(json, "target", target_name(listing->change->target).text);
		json_string(json, "path", listing->change->file->node->path);
		json_bytes(json, "text", buffer_view(&listing->hunks));
		json_close(json);
	}
}

void diff_write_comparison(const struct diff *diff, struct json *json)
{
	const struct compared_build *last = &diff->builds[diff->count - 1];
	json_object(json, "targets");
	json_targets(json, "added", &last->added);
	json_targets(json, "removed", &last->removed);
	json_targets(json, "changed", &last->coverage_changed);
	json_close(json);
	write_gpu_changes(json, &last->gpus);

	json_array(json, "builds");
	for (size_t i = 0; i < diff->count; i++)
		write_build(json, &diff->builds[i]);
	json_close(json);
	write_libraries(json, diff);
}

void diff_write_json(const struct diff_view *view)
{
	const struct diff *diff = view->diff;
	const struct compared_build *last = &diff->builds[diff->count - 1];
	AUTO(string_list_release) string_list violations = {0};
	diff_list_violations(diff, &violations);
	struct json json = json_start(&view->screen->out);
	json_bool(&json, "same", !diff->differs && diff->is_whole);
	json_version(&json, "driver_cuda", diff->request->driver.cuda);
	json_each (&json, "violations", violation, &violations)
		json_string(&json, NULL, *violation);
	diff_write_comparison(diff, &json);
	if (diff->request->grouping != SIZE_BY_TARGET)
		diff_write_sizes(diff, &json);
	if (diff->request->with_kernels)
		write_kernels(&json, view->screen, &last->kernels);
	if (view->listings)
		write_listings(&json, view->listings);
	json_finish_all(&json, &diff->models);
}
