// jit's results as text, file by file.
#include "view/out/table.h"
#include "view/jit/jit.h"
#include "view/out/units.h"
#include "view/words/few.h"

// Without -v.
static enum style style_of(const struct trial_result *result)
{
	if (trial_result_is_success(result))
		return GOOD;
	return trial_result_is_failure(result) ? BAD : DOUBTFUL;
}

static bool has_row(const struct jit_view *view, const struct trial *trial)
{
	return trial_result_is_result(&trial->result) &&
	       (view->verbose || trial->result.status != TRIAL_SKIPPED);
}

static void add_row(struct table *table, const struct trial *trial)
{
	const struct trial_result *result = &trial->result;
	table_cell(table, PLAIN, "%zu", trial_container_number(trial));
	table_text(table, PLAIN, trial->entry ? target_name(trial->entry->target).text : "-");
	table_text(table, style_of(result), trial_status_name(result->status));
	table_text(table, PLAIN,
		   trial_result_is_success(result) ? as_count(result->kernels).text : "-");
	table_text(table, PLAIN, trial->entry ? as_size(trial->bytes).text : "-");
	table_text(table, trial->is_duplicate ? DIM : PLAIN,
		   trial->is_duplicate ? "duplicate"
		   : result->was_tried ? as_duration(result->seconds).text
				       : "-");
}

static void print_rows(const struct jit_view *view, const struct jit_file *file)
{
	AUTO_TABLE table = table_start(&view->screen->out, 2);
	vector_each (trial, file) {
		if (!has_row(view, trial))
			continue;
		if (!table.columns.count) {
			table_columns(&table, RIGHT, "CONTAINER");
			table_columns(&table, LEFT, "TARGET", "STATUS");
			table_columns(&table, RIGHT, "KERNELS", "SIZE", "TIME");
		}
		add_row(&table, trial);
	}
}

static void print_links(const struct jit_view *view, const struct jit_file *file)
{
	vector_each (trial, file)
		if (trial->result.linked_inputs && trial_result_is_success(&trial->result))
			print_labelled_format(&view->screen->out,
					      "Linked:", "container %zu, again, from its %s.",
					      trial_container_number(trial),
					      as_many(trial->result.linked_inputs, "input").text);
}

static void print_log(const struct jit_view *view, const char *log)
{
	AUTO_BUFFER line = {0};
	struct bytes rest = bytes_of(log ? log : "");
	for (size_t shown = 0; rest.size; shown++) {
		if (shown == FEW_LINES && !view->verbose) {
			print_labelled(&view->screen->out, " ", "(-v shows the rest)");
			return;
		}
		line.size = 0;
		buffer_append(&line, bytes_split(&rest, '\n'));
		print_labelled(&view->screen->out, shown ? " " : "Log:", buffer_text(&line));
	}
}

static void print_cure(const struct jit_view *view, struct subject subject)
{
	AUTO_BUFFER cure = {0};
	jit_advise(view->jit, subject, &cure);
	if (cure.size)
		print_labelled(&view->screen->out, "Cure:", buffer_text(&cure));
}

void jit_print_failure(const struct jit_view *view, const char *what, struct subject subject)
{
	struct output *out = &view->screen->out;
	AUTO_BUFFER reason = {0};
	jit_explain(view->jit, subject, &reason);
	print_blank_line(out);
	print(out, style_of(subject.result), "  %s %s:", what,
	      subject.result->status == TRIAL_TIMEOUT ? "timed out"
						      : trial_status_name(subject.result->status));
	print_line(out, PLAIN, " %s.", buffer_text(&reason));
	if (subject.result->error)
		print_labelled(out, "Error:", subject.result->error);
	print_log(view, subject.result->log);
	print_cure(view, subject);
}

static void print_failures(const struct jit_view *view, const struct jit_file *file)
{
	AUTO_BUFFER what = {0};
	size_t count = 0;
	vector_each (trial, file) {
		if (!trial_result_is_failure(&trial->result) ||
		    (++count > FEW_LINES && !view->verbose))
			continue;
		what.size = 0;
		buffer_printf(&what, "Container %zu", trial_container_number(trial));
		if (trial->entry)
			buffer_printf(&what, " (%s)", target_name(trial->entry->target).text);
		jit_print_failure(view, buffer_text(&what), jit_subject(trial));
	}
	print_rest(&view->screen->out, count, view->verbose ? count : FEW_LINES, "failure", "-v");
}

// Skips with the same reason share a line.
static void print_skips(const struct jit_view *view, const struct jit_file *file)
{
	struct group {
		const struct trial *first;
		size_t count;
	};
	AUTO_MAP MAP(struct group) groups = {0};
	AUTO_BUFFER text = {0};
	vector_each (trial, file) {
		if (trial->result.status != TRIAL_SKIPPED)
			continue;
		text.size = 0;
		jit_explain(view->jit, jit_subject(trial), &text);
		struct group *group = map_at(&groups, buffer_view(&text), (struct group){trial, 0});
		if (group)
			group->count++;
	}
	vector_each (group, &groups) {
		text.size = 0;
		buffer_printf(&text, "%s: %s.", as_many(group->count, jit_noun(view->jit)).text,
			      map_key(&groups, group)->text);
		print_labelled(&view->screen->out, "Skipped:", buffer_text(&text));
		if (group->first->result.cause != CAUSE_NO_IMAGE)
			print_log(view, group->first->result.log);
		print_cure(view, jit_subject(group->first));
	}
}

static void print_disagreements(const struct jit_view *view, const struct jit_file *file)
{
	struct output *out = &view->screen->out;
	AUTO_BUFFER text = {0};
	size_t count = 0;
	vector_each (trial, file) {
		if (trial->agreement != DISAGREES)
			continue;
		if (!count++)
			print_blank_line(out);
		text.size = 0;
		jit_explain_disagreement(trial, &text);
		print(out, DOUBTFUL, "  Disagreement:");
		print_line(out, PLAIN, " container %zu: %s.", trial_container_number(trial),
			   buffer_text(&text));
	}
}

static bool has_results(const struct jit_file *file)
{
	vector_each (trial, file)
		if (trial_result_is_result(&trial->result))
			return true;
	return false;
}

void jit_print_files(const struct jit_view *view)
{
	struct output *out = &view->screen->out;
	vector_each (file, &view->jit->files) {
		if (!has_results(file))
			continue;
		print_line(out, BOLD, "%s", file->file->node->path);
		print_rows(view, file);
		print_links(view, file);
		print_skips(view, file);
		print_failures(view, file);
		print_disagreements(view, file);
		print_blank_line(out);
	}
}
