// jit's results as text, file by file.
#include "cmd/jit.h"
#include "view/table.h"
#include "view/units.h"

// Without -v.
#define FAILURES_SHOWN 5
#define LOG_LINES_SHOWN 6

static enum style style_of(const struct trial_result *result)
{
	if (trial_result_is_success(result))
		return GOOD;
	return trial_result_is_failure(result) ? BAD : DOUBTFUL;
}

static bool has_row(const struct jit *jit, const struct trial *trial)
{
	return trial_result_is_result(&trial->result) &&
	       (jit->verbose || trial->result.status != TRIAL_SKIPPED);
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

static void print_rows(struct jit *jit, const struct jit_file *file)
{
	AUTO_TABLE table = table_start(&jit->session->out, 2);
	vector_each (trial, file) {
		if (!has_row(jit, trial))
			continue;
		if (!table.columns.count) {
			table_column(&table, "CONTAINER", RIGHT);
			table_column(&table, "TARGET", LEFT);
			table_column(&table, "STATUS", LEFT);
			table_column(&table, "KERNELS", RIGHT);
			table_column(&table, "SIZE", RIGHT);
			table_column(&table, "TIME", RIGHT);
		}
		add_row(&table, trial);
	}
}

static void print_log(struct jit *jit, const char *log)
{
	AUTO_BUFFER line = {0};
	struct bytes rest = bytes_of(log ? log : "");
	for (size_t shown = 0; rest.size; shown++) {
		if (shown == LOG_LINES_SHOWN && !jit->verbose) {
			print_labelled(&jit->session->out, " ", "(-v shows the rest)");
			return;
		}
		line.size = 0;
		buffer_append(&line, bytes_split(&rest, '\n'));
		print_labelled(&jit->session->out, shown ? " " : "Log:", buffer_text(&line));
	}
}

static void print_cure(struct jit *jit, struct subject subject)
{
	AUTO_BUFFER cure = {0};
	jit_advise(jit, subject, &cure);
	if (cure.size)
		print_labelled(&jit->session->out, "Cure:", buffer_text(&cure));
}

void jit_print_failure(struct jit *jit, const char *what, struct subject subject)
{
	struct output *out = &jit->session->out;
	AUTO_BUFFER reason = {0};
	jit_explain(jit, subject, &reason);
	print_blank_line(out);
	print(out, style_of(subject.result), "  %s %s:", what,
	      subject.result->status == TRIAL_TIMEOUT ? "timed out"
						      : trial_status_name(subject.result->status));
	print_line(out, PLAIN, " %s.", buffer_text(&reason));
	if (subject.result->error)
		print_labelled(out, "Error:", subject.result->error);
	print_log(jit, subject.result->log);
	print_cure(jit, subject);
}

static void print_failures(struct jit *jit, const struct jit_file *file)
{
	AUTO_BUFFER what = {0};
	size_t count = 0;
	vector_each (trial, file) {
		if (!trial_result_is_failure(&trial->result) ||
		    (++count > FAILURES_SHOWN && !jit->verbose))
			continue;
		what.size = 0;
		buffer_printf(&what, "Container %zu", trial_container_number(trial));
		if (trial->entry)
			buffer_printf(&what, " (%s)", target_name(trial->entry->target).text);
		jit_print_failure(jit, buffer_text(&what), jit_subject(trial));
	}
	if (count > FAILURES_SHOWN && !jit->verbose)
		print_line(&jit->session->out, DIM, "  -v explains the other %s.",
			   as_many(count - FAILURES_SHOWN, "failure").text);
}

// Skips with the same reason share a line.
static void print_skips(struct jit *jit, const struct jit_file *file)
{
	struct group {
		const struct trial *first;
		size_t count;
	};
	AUTO(names_release) struct names reasons = {0};
	AUTO_FREE VECTOR(struct group) groups = {0};
	AUTO_BUFFER text = {0};
	vector_each (trial, file) {
		if (trial->result.status != TRIAL_SKIPPED)
			continue;
		text.size = 0;
		jit_explain(jit, jit_subject(trial), &text);
		const struct name *reason = names_add(&reasons, buffer_view(&text));
		if (reason && reason->number < groups.count)
			groups.items[reason->number].count++;
		else if (!reason || !vector_add(&groups, (struct group){trial, 1}))
			return;
	}
	for (size_t i = 0; i < groups.count; i++) {
		const struct group *group = &groups.items[i];
		text.size = 0;
		buffer_printf(&text, "%s: %s.", as_many(group->count, jit_noun(jit)).text,
			      reasons.all.items[i]->text);
		print_labelled(&jit->session->out, "Skipped:", buffer_text(&text));
		if (group->first->result.cause != CAUSE_NO_IMAGE)
			print_log(jit, group->first->result.log);
		print_cure(jit, jit_subject(group->first));
	}
}

static void print_disagreements(struct jit *jit, const struct jit_file *file)
{
	struct output *out = &jit->session->out;
	AUTO_BUFFER text = {0};
	size_t count = 0;
	vector_each (trial, file) {
		if (jit_agreement(jit, trial) != DISAGREES)
			continue;
		if (!count++)
			print_blank_line(out);
		text.size = 0;
		jit_explain_disagreement(jit, trial, &text);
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

void jit_print_files(struct jit *jit)
{
	struct output *out = &jit->session->out;
	vector_each (file, &jit->files) {
		if (!has_results(file))
			continue;
		print_line(out, BOLD, "%s", file->file->path);
		print_rows(jit, file);
		print_skips(jit, file);
		print_failures(jit, file);
		print_disagreements(jit, file);
		print_blank_line(out);
	}
}
