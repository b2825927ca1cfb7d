// The answer for every generation at once.
#include "base/text.h"
#include "cmd/check.h"
#include "view/table.h"

static const struct ruling *ruling_at(const struct check *check, size_t index)
{
	return check->questions.items[index].rulings;
}

static bool same_for_every_file(const struct ruling *a, const struct ruling *b)
{
	for (size_t i = 0; i < a->files.count; i++)
		if (a->files.items[i].has_say &&
		    a->files.items[i].verdict != b->files.items[i].verdict)
			return false;
	return true;
}

// One past the last of the neighbours that get the same answers as `first`.
static size_t end_of_run(const struct check *check, size_t first, bool within_generation)
{
	const struct ruling *ruling = ruling_at(check, first);
	size_t end = first + 1;
	for (; end < check->questions.count; end++) {
		const struct ruling *next = ruling_at(check, end);
		if (!within_generation
			    ? !same_for_every_file(ruling, next)
			    : next->verdict != ruling->verdict ||
				      !text_equal(architecture_of(next->platform.sm)->generation,
						  architecture_of(ruling->platform.sm)->generation))
			break;
	}
	return end;
}

static const char *name_run(const struct check *check, size_t first, size_t end,
			    struct buffer *text)
{
	text->size = 0;
	buffer_add(text, capability_name(ruling_at(check, first)->platform.sm).text);
	if (end - first > 1)
		buffer_printf(text, "-%s",
			      capability_name(ruling_at(check, end - 1)->platform.sm).text);
	return buffer_text(text);
}

static void print_generations(struct check *check)
{
	AUTO_TABLE table = table_start(&check->session->out, 2);
	AUTO_BUFFER text = {0};
	table_column(&table, "GENERATION", LEFT);
	table_column(&table, "GPUS", LEFT);
	table_column(&table, "VERDICT", LEFT);
	table_column(&table, "FOR EXAMPLE", LEFT);
	for (size_t first = 0, end; first < check->questions.count; first = end) {
		const struct ruling *ruling = ruling_at(check, first);
		end = end_of_run(check, first, true);
		const struct architecture *last =
			architecture_of(ruling_at(check, end - 1)->platform.sm);
		table_text(&table, PLAIN, last->generation);
		table_text(&table, PLAIN, name_run(check, first, end, &text));
		table_text(&table,
			   ruling->verdict == VERDICT_NONE ? DIM : verdict_style(ruling->verdict),
			   verdict_name(ruling->verdict));
		table_text(&table, DIM, last->example);
	}
}

static void print_matrix(struct check *check)
{
	AUTO_TABLE table = table_start(&check->session->out, 2);
	AUTO_BUFFER text = {0};
	size_t count = check->questions.count;
	for (size_t first = 0; first < count; first = end_of_run(check, first, false))
		table_column(&table, name_run(check, first, end_of_run(check, first, false), &text),
			     LEFT);
	table_column(&table, "FILE", LEFT);

	for (size_t row = 0; row < ruling_at(check, 0)->files.count; row++) {
		const struct file_verdict *result = &ruling_at(check, 0)->files.items[row];
		if (!result->has_say)
			continue;
		for (size_t first = 0; first < count; first = end_of_run(check, first, false)) {
			enum verdict verdict = ruling_at(check, first)->files.items[row].verdict;
			table_text(&table, verdict == VERDICT_NONE ? DIM : verdict_style(verdict),
				   verdict_name(verdict));
		}
		table_text(&table, PLAIN, check_short_path(check, result->file));
	}
}

void check_print_survey(struct check *check)
{
	struct output *out = &check->session->out;
	size_t speaking = ruling_at(check, 0)->speaking;
	if (!speaking) {
		print_line(out, PLAIN, "This build has no kernels, so none can fail to load.");
		return;
	}
	print_line(out, BOLD, "The GPUs that this build serves:");
	print_generations(check);
	if (speaking > 1) {
		print_blank_line(out);
		print_matrix(check);
	}
}
