// What -v adds for one GPU: each file, with its reason, error and cure.
#include "view/check/check.h"
#include "view/check/diagnosis.h"
#include "view/out/table.h"
#include "view/out/units.h"
#include "view/words/reasons.h"
#include "view/words/words.h"

static void print_libraries(const struct check_view *view,
			    const struct file_verdict *const *results, size_t count)
{
	struct output *out = &view->screen->out;
	struct table table = table_start(out, 2);
	table_columns(&table, LEFT, "VERDICT", "LIBRARY");
	bool has_owner = false;
	for (size_t i = 0; i < count; i++)
		has_owner |= distribution_of(results[i]->needs->file) != NULL;
	table_columns(&table, LEFT, has_owner ? "FROM" : "");
	for (size_t i = 0; i < count; i++) {
		const struct file_verdict *result = results[i];
		const char *owner = distribution_of(result->needs->file);
		const char *remark = !result->counts		  ? "excused"
				     : fails_only_if_used(result) ? "only if used"
				     : result->has_working_copy	  ? "another copy serves"
								  : "";
		table_text(&table, result->counts ? verdict_style(result->effect) : DIM,
			   verdict_name(result->verdict));
		table_text(&table, PLAIN,
			   short_path(view->check->requirements.model, result->needs->file));
		table_cell(&table, DIM, "%s%s%s", owner ? owner : "", owner && *remark ? ", " : "",
			   remark);
	}
	table_finish(&table);
}

static void print_kernels(const struct check_view *view, const struct diagnosis *diagnosis)
{
	struct output *out = &view->screen->out;
	const name_list *names = &diagnosis->kernels;
	AUTO_DEMANGLER demangler = {.job = &view->screen->demangling};
	if (!diagnosis->knows_kernels) {
		print_labelled(out, "Kernels:", "their names cannot be read from this input.");
		return;
	}
	print_labelled_format(out, "Kernels:", "%s without an image:", as_count(names->count).text);
	AUTO_TABLE table = table_start(out, 11);
	table_columns(&table, LEFT, "");
	for (size_t i = 0; i < names->count; i++)
		table_text(&table, PLAIN,
			   demangled_to_fit(&demangler, names->items[i], table_room(&table)));
}

static void print_explanation(const struct check_view *view, const struct answer *answer,
			      const struct file_verdict *result)
{
	struct output *out = &view->screen->out;
	const struct host_file *file = result->needs->file;
	AUTO(string_list_release) string_list reasons = {0};
	AUTO_BUFFER text = {0};
	buffer_add(&text, short_path(view->check->requirements.model, file));
	if (distribution_of(file))
		buffer_printf(&text, " (%s)", distribution_of(file));
	print_labelled(out, "File:", buffer_text(&text));

	text.size = 0;
	diagnosis_list_reasons(answer, result, &reasons);
	vector_each (reason, &reasons)
		buffer_join(&text, " ", "%s", *reason);
	print_labelled(out, "Why:", buffer_text(&text));
	if (result->verdict == VERDICT_PARTIAL)
		print_kernels(view, result->diagnosis);
	if (diagnosis_error(result))
		print_labelled(out, "Error:", diagnosis_error(result));
	text.size = 0;
	diagnosis_describe_cure(answer, result, &text);
	if (text.size)
		print_labelled(out, check_fails(view->check, result->verdict) ? "Cure:" : "Better:",
			       buffer_text(&text));
}

static void print_what_loads(struct output *out, const struct gpu_check *gpu)
{
	const struct answer *answer = &gpu->answer;
	AUTO_FREE target_list loaded = {0};
	AUTO_BUFFER names = {0};
	size_t count = 0;
	bool has_relocatable = false;
	vector_each (result, &answer->files) {
		if (!result->counts || result->verdict != VERDICT_NATIVE)
			continue;
		count++;
		has_relocatable |= result->needs->is_relocatable;
		if (result->loaded.entry)
			target_list_add(&loaded, result->loaded.entry->target);
	}
	target_list_describe(&loaded, &names);
	if (count)
		print_labelled_format(out, gpu->verdict ? "Also:" : "Why:",
				      "%s ha%s a cubin for this GPU wherever one is needed: %s.",
				      as_many(count, gpu->verdict ? "other file" : "file").text,
				      count == 1 ? "s" : "ve", buffer_text(&names));
	if (has_relocatable)
		print_labelled(
			out, "Note:", "Relocatable code must be device-linked before it can load.");
}

void check_print_detail(const struct check_view *view, const struct gpu_check *gpu)
{
	const struct answer *answer = &gpu->answer;
	const struct blame *blame = &gpu->blame;
	struct output *out = &view->screen->out;
	AUTO_BUFFER where = {0};
	AUTO_BUFFER drivers = {0};
	check_describe_gpu(gpu, &where);
	print_blank_line(out);
	print_line(out, BOLD, "In detail, on %s: %s", buffer_text(&where),
		   verdict_name(gpu->verdict));
	if (blame->ranked.count > 1) {
		print_libraries(view, blame->ranked.items, blame->ranked.count);
		print_blank_line(out);
	}
	for (size_t i = 0; i < blame->culprits; i++) {
		print_explanation(view, answer, blame->ranked.items[i]);
		print_blank_line(out);
	}
	check_print_faults(view, gpu);
	print_what_loads(out, gpu);
	if (gpu->verdict < VERDICT_NONE)
		check_print_exceptions(view, answer);
	if (verdict_is_yes(gpu->verdict))
		check_print_optional_jit(view, answer);
	check_print_stubs(view, gpu);
	check_print_environment_notes(view, gpu);
	if (!answer->platform.driver.cuda && answer->oldest_driver) {
		describe_drivers(answer->platform.sm, answer->oldest_driver, &drivers);
		print_labelled(out, "Driver:", buffer_text(&drivers));
	}
}

void check_print_shadowing(const struct check_view *view, const struct shadowing *shadowing)
{
	struct output *out = &view->screen->out;
	AUTO_BUFFER text = {0};
	print_blank_line(out);
	print_line(out, DOUBTFUL,
		   "%s is installed twice, and Python imports the first:", shadowing->name);
	print_labelled(out, "Imported:", shadowing->imported);
	print_labelled(out, "Shadowed:", shadowing->path);
	for (size_t i = 0; i < shadowing->verdicts.count; i++)
		buffer_printf(&text, "%s%s on %s", i ? ", " : "The shadowed copy would be ",
			      verdict_name(shadowing->verdicts.items[i]),
			      capability_name(view->check->gpus.items[i].answer.platform.sm).text);
	if (text.size)
		print_line(out, PLAIN, "  %s. To use it, uninstall the first.", buffer_text(&text));
}
