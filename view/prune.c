#include "view/prune.h"

#include "view/out/escape.h"
#include "view/out/table.h"
#include "view/out/units.h"
#include "view/words/few.h"
#include "view/words/gpu_changes.h"
#include "view/words/reasons.h"
#include "view/words/words.h"

static const struct {
	const char *name, *reason;
} sparings[] = {
	[SPARED_NOT] = {NULL, NULL},
	[SPARED_NVIDIAS] = {"nvidia", "NVIDIA's licence forbids changing its libraries"},
	[SPARED_SIGNED] = {"signed", "a signature would no longer hold"},
	[SPARED_UNLINKED] = {"unlinked", "objects and static libraries are for nvprune"},
	[SPARED_PACKAGED] = {"packaged", "of packages, only wheels are rewritten; unpack this one"},
	[SPARED_FORM] = {"form",
			 "its device code is not laid out as by nvcc, so moving it is not safe"},
	[SPARED_LAYOUT] = {"layout", "its layout is not understood"},
	[SPARED_LINKED_TO] = {"link", "it is reached through a symbolic link"},
};

void print_prune_command(struct output *out, const char *label, const struct model *model,
			 const struct prune_request *request)
{
	AUTO_BUFFER command = {0};
	const char *lead = " --gpu ";
	buffer_add(&command, "fatscope prune");
	for (size_t i = 0; request->gpus && i < request->gpus->count; i++)
		vector_each (gpu, &request->gpus->items[i].meanings) {
			buffer_printf(&command, "%s%s", lead, capability_name(gpu->sm).text);
			lead = ",";
		}
	vector_each (target, &request->dropped)
		buffer_printf(&command, "%s%s", target == request->dropped.items ? " --drop " : ",",
			      target_name(*target).text);
	buffer_add(&command, request->compresses ? " --compress -o lean/" : " -o lean/");
	vector_each (operand, &model->operands) {
		buffer_add(&command, " ");
		escape_for_shell(bytes_of(operand->node->path), &command);
	}
	if (*lead == ',' || request->dropped.count || request->compresses)
		print_command(out, label, buffer_text(&command));
}

static const struct pruned_file *outcome_of(const struct prune_view *view,
					    const struct file_plan *plan)
{
	return view->result && view->result->files
		       ? &view->result->files[plan - view->plan->files.items]
		       : NULL;
}

// An estimate for a plan, which leaves out compression. 0 if it stays as it is.
static uint64_t size_after(const struct prune_view *view, const struct file_plan *plan)
{
	if (view->result)
		return outcome_of(view, plan) ? outcome_of(view, plan)->size : 0;
	return file_plan_changes(plan) ? plan->file->size - plan->saving.stored : 0;
}

static void describe_refusal(const struct prune_plan *plan, struct buffer *into)
{
	if (plan->refused)
		buffer_printf(into,
			      "the build %s on %s, and pruning would hide that. 'fatscope check' "
			      "says why; --optional excuses a file",
			      plan->refused_verdict == VERDICT_UNCERTAIN ? "may not load"
									 : "will not load",
			      *plan->refused->name ? plan->refused->name
						   : capability_name(plan->refused->sm).text);
	else if (plan->refuses_zstd)
		buffer_printf(
			into,
			"--compress needs driver %s, which is newer than this driver or GPU allows",
			driver_name(ZSTD_NEEDS_CUDA).text);
	else
		buffer_add(into, "without those targets, it would load on no GPU");
}

static void print_change(struct output *out, uint64_t before, uint64_t after, const char *about)
{
	print(out, PLAIN, "%s to %s", as_size(before).text, about);
	print(out, GOOD, "%s", as_size(after).text);
	print_line(out, PLAIN, " (%s)", as_share(MIN(after, before), before).text);
}

static size_t print_files(const struct prune_view *view)
{
	struct output *out = &view->screen->out;
	size_t count = 0;
	size_t shown = 0;
	vector_each (plan, &view->plan->files)
		count += size_after(view, plan) > 0;
	if (!count)
		return 0;
	AUTO_TABLE table = table_start(out, 2);
	table_columns(&table, RIGHT, "BEFORE",
		      view->request->compresses && !view->result ? "AT MOST" : "AFTER", "DROPPED");
	table_columns(&table, LEFT, "FILE");
	vector_each (plan, &view->plan->files) {
		if (!size_after(view, plan) || shown == few_shown(count, FEW_ROWS, view->verbose))
			continue;
		table_text(&table, PLAIN, as_size(plan->file->size).text);
		table_text(&table, PLAIN, as_size(size_after(view, plan)).text);
		table_cell(&table, DIM, "%s of %s", as_count(plan->dropped).text,
			   as_many(plan->file->entries.count, "entry").text);
		table_text(&table, PLAIN, short_path(view->model, plan->file));
		shown++;
	}
	table_finish(&table);
	print_rest(out, count, shown, "file", "-v");
	return count;
}

static void print_spared(const struct prune_view *view)
{
	struct output *out = &view->screen->out;
	AUTO_FEW mixed = {.names_all = view->verbose};
	for (enum sparing sparing = SPARED_NVIDIAS; sparing < COUNT_OF(sparings); sparing++) {
		AUTO_FEW names = {.names_all = view->verbose};
		vector_each (plan, &view->plan->files) {
			const struct pruned_file *outcome = outcome_of(view, plan);
			if (plan->sparing == sparing && outcome && outcome->detail)
				print_labelled_format(out, "Left:", "%s: %s.",
						      host_file_name(plan->file), outcome->detail);
			else if (plan->sparing == sparing)
				few_add(&names, host_file_name(plan->file));
		}
		if (names.count)
			print_labelled_format(out, "Left:", "%s: %s.", few_finish(&names),
					      sparings[sparing].reason);
	}
	vector_each (plan, &view->plan->files)
		if (plan->nvidias_containers)
			few_add(&mixed, host_file_name(plan->file));
	if (mixed.count)
		print_labelled_format(out, "Left:", "NVIDIA's own code inside %s.",
				      few_finish(&mixed));
}

static void print_written(const struct prune_view *view)
{
	struct output *out = &view->screen->out;
	const struct prune_result *result = view->result;
	uint64_t before = 0;
	uint64_t after = 0;
	vector_each (file, &result->written) {
		before += file->before;
		after += file->after;
	}
	print(out, BOLD, "Wrote %s: ",
	      result->written.count == 1 ? result->written.items->path
					 : as_many(result->written.count, "file").text);
	print_change(out, before, after, "");
}

static bool compresses_any(const struct prune_view *view)
{
	vector_each (plan, &view->plan->files)
		if (plan->compressed && size_after(view, plan))
			return true;
	return false;
}

void prune_print(const struct prune_view *view)
{
	struct output *out = &view->screen->out;
	const struct prune_plan *plan = view->plan;
	AUTO_BUFFER text = {0};
	bool changes =
		view->result ? view->result->written.count : plan->saved || compresses_any(view);
	if (prune_plan_is_refused(plan)) {
		describe_refusal(plan, &text);
		print(out, BAD, "Not pruned:");
		print_line(out, PLAIN, " %s.", buffer_text(&text));
		return;
	}
	if (!changes && !(view->result && view->result->failed_path)) {
		print_line(out, BOLD, "There is nothing that can be pruned.");
	} else if (changes && view->result) {
		print_written(view);
	} else if (changes) {
		print(out, BOLD, "Pruning would take it from ");
		print_change(out, plan->size, plan->size - MIN(plan->size, plan->saved), "about ");
	}
	if (changes)
		print_files(view);
	print_spared(view);
	if (!changes)
		return;
	vector_each (question, view->request->gpus)
		vector_each (gpu, &question->meanings)
			buffer_join(&text, ", ", "%s", capability_name(gpu->sm).text);
	if (text.size)
		print_labelled_format(out, "GPUs:", "%s, and no other.", buffer_text(&text));
	else
		print_gpu_changes(out, &plan->drop.gpus);
	if (compresses_any(view))
		print_labelled_format(out, "Driver:", "%s or newer, for zstd.",
				      driver_name(ZSTD_NEEDS_CUDA).text);
}

void prune_write(const struct prune_view *view, struct json *json)
{
	const struct prune_plan *plan = view->plan;
	AUTO_BUFFER refusal = {0};
	if (prune_plan_is_refused(plan))
		describe_refusal(plan, &refusal);
	json_string(json, "refusal", refusal.size ? buffer_text(&refusal) : NULL);
	json_optional(json, "estimated_saving_bytes", !view->result, plan->saved);
	json_driver(json, "zstd_driver", compresses_any(view) ? ZSTD_NEEDS_CUDA : 0);
	json_each (json, "files", file, &plan->files) {
		const struct pruned_file *outcome = outcome_of(view, file);
		json_row(json, NULL);
		json_string(json, "path", file->file->node->path);
		json_number(json, "before_bytes", file->file->size);
		json_number(json, "after_bytes", size_after(view, file) ?: file->file->size);
		json_number(json, "dropped_entries", size_after(view, file) ? file->dropped : 0);
		json_string(json, "left", sparings[file->sparing].name);
		json_string(json, "reason",
			    outcome && outcome->detail ? outcome->detail
						       : sparings[file->sparing].reason);
		json_close(json);
	}
	json_array(json, "written");
	for (size_t i = 0; view->result && i < view->result->written.count; i++) {
		const struct written_file *file = &view->result->written.items[i];
		json_row(json, NULL);
		json_string(json, "path", file->path);
		json_number(json, "before_bytes", file->before);
		json_number(json, "after_bytes", file->after);
		json_close(json);
	}
	json_close(json);
}
