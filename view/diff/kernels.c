// The kernel part of the diff: counts by target, then the largest changes.
#include "model/demangler.h"
#include "view/diff/diff.h"
#include "view/out/table.h"
#include "view/out/units.h"
#include "view/words/few.h"

static void print_counts(struct output *out, const struct kernel_diff *kernels)
{
	static const char *const titles[] = {"PAIRED", "CHANGED", "ADDED", "REMOVED"};
	AUTO_TABLE table = table_start(out, 2);
	table_columns(&table, LEFT, "KERNELS");
	array_each (title, titles)
		table_columns(&table, RIGHT, *title);
	table_columns(&table, LEFT, "");
	vector_each (counts, &kernels->targets) {
		size_t numbers[] = {counts->paired, counts->changed, counts->added,
				    counts->removed};
		table_text(&table, BOLD, target_name(counts->target).text);
		array_each (number, numbers)
			table_text(&table, *number ? PLAIN : DIM, as_count(*number).text);
		table_text(&table, DOUBTFUL,
			   counts->is_incomplete	? "not all were read"
			   : counts->other_code_changed ? "device functions or variables changed"
							: "");
	}
}

static void add_value(struct table *table, const struct kernel_change *change,
		      enum kernel_measure measure)
{
	uint32_t before = kernel_measure_of(change->before, measure);
	uint32_t after = kernel_measure_of(change->after, measure);
	if (measure != MEASURE_CODE && change->target.kind != KIND_CUBIN)
		table_text(table, DIM, "-");
	else if (MAX(before, after) == MEASURE_UNKNOWN)
		table_text(table, DIM, "?");
	else if (!change->before || !change->after)
		table_text(table, PLAIN, as_count(MAX(before, after)).text);
	else if (before == after)
		table_text(table, DIM, measure == MEASURE_CODE ? "same size" : "same");
	else
		table_cell(table, after > before ? DOUBTFUL : GOOD, "%c%s",
			   after > before ? '+' : '-',
			   as_count(kernel_change_size(change, measure)).text);
}

const char *kernel_change_reason(const struct kernel_change *change)
{
	const struct kernel *before = change->before;
	const struct kernel *after = change->after;
	bool knows_parts = before->instructions_hash && after->instructions_hash;
	if (change->target.kind != KIND_CUBIN)
		return "text";
	if (before->code_bytes != after->code_bytes ||
	    (knows_parts && before->instructions_hash != after->instructions_hash))
		return "instructions";
	if (before->shared_bytes != after->shared_bytes)
		return "shared memory";
	if (before->constant_bytes != after->constant_bytes)
		return "parameters or constants";
	if (before->code_hash == after->code_hash)
		return "registers or stack";
	if (!knows_parts)
		return "instructions or launch";
	return before->marks.most_threads != after->marks.most_threads
		       ? "launch bounds"
		       : "parameters, cluster or callees";
}

static void print_list(const struct diff_view *view, const char *title, const change_refs *picked)
{
	AUTO_DEMANGLER demangler = {.job = &view->screen->demangling};
	if (!picked->count)
		return;

	print_blank_line(&view->screen->out);
	print_line(&view->screen->out, BOLD, "  %s", title);
	bool is_changed = picked->items[0]->before && picked->items[0]->after;
	AUTO_TABLE table = table_start(&view->screen->out, 2);
	table_columns(&table, LEFT, "TARGET     ");
	table_columns(&table, RIGHT, "     CODE", "REGS", " STACK", "SPILLS");
	if (is_changed)
		table_columns(&table, LEFT, "WHAT        ");
	table_columns(&table, LEFT, "KERNEL");
	vector_each (change, picked) {
		table_text(&table, PLAIN, target_name((*change)->target).text);
		for (enum kernel_measure measure = 0; measure < MEASURES; measure++)
			add_value(&table, *change, measure);
		if (is_changed)
			table_text(&table, PLAIN, kernel_change_reason(*change));
		table_text(&table, PLAIN,
			   demangled_to_fit(&demangler, kernel_change_name(*change),
					    table_room(&table)));
	}
}

void diff_print_kernels(const struct diff_view *view, size_t build)
{
	struct output *out = &view->screen->out;
	const struct kernel_diff *kernels = &view->diff->builds[build].kernels;
	if (view->diff->count > 2 || !view->diff->request->patterns.count)
		print_blank_line(out);
	if (view->diff->count > 2)
		print_line(out, BOLD, "Kernels from A to %c:", build_letter(build));
	if (!kernels->targets.count) {
		print_line(out, PLAIN,
			   "  No target is in both builds, so no kernels can be compared.");
		return;
	}
	if (!view->diff->request->patterns.count)
		print_counts(out, kernels);
	print_list(view, "Changed:", &kernels->most_changed);
	print_list(view, "Added:", &kernels->largest_added);
	print_list(view, "Removed:", &kernels->largest_removed);
	if (kernels->most_changed.count + kernels->largest_added.count +
		    kernels->largest_removed.count <
	    kernel_diff_count(kernels))
		print_line(out, DIM, "  These are the largest, each for one target; -v shows all.");
}

static void print_hunks(struct output *out, struct bytes hunks)
{
	if (out->format != FORMAT_TEXT) {
		print_verbatim(out, hunks);
		return;
	}
	while (hunks.size) {
		struct bytes line = bytes_split(&hunks, '\n');
		uint8_t sign = bytes_u8(line, 0);
		print_line(out,
			   sign == '+'	 ? GOOD
			   : sign == '-' ? BAD
			   : sign == '@' ? ACCENT
					 : PLAIN,
			   "%.*s", (int)line.size, line.data);
	}
}

void diff_print_listings(const struct diff_view *view)
{
	struct output *out = &view->screen->out;
	vector_each (listing, &view->listings->shown) {
		const struct kernel_change *change = listing->change;
		print_blank_line(out);
		print_line(out, BOLD, "--- %s %s %s", change->old_file->node->path,
			   target_name(change->target).text, change->before->name->text);
		print_line(out, BOLD, "+++ %s %s %s", change->file->node->path,
			   target_name(change->target).text, change->after->name->text);
		if (listing->hunks.size)
			print_hunks(out, buffer_view(&listing->hunks));
		else
			print_line(out, DIM,
				   "The lines are the same, but for the numbers of "
				   "registers, labels and addresses.");
	}
	print_rest(out, view->listings->count, view->listings->shown.count, "listing", "-v");
}
