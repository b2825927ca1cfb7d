// The kernel part of the diff: counts by target, then the largest changes.
#include "model/demangler.h"
#include "view/diff/diff.h"
#include "view/out/table.h"
#include "view/out/units.h"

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
	else if (!change->before || !change->after)
		table_text(table, PLAIN, as_count(MAX(before, after)).text);
	else if (before == after)
		table_text(table, DIM, measure == MEASURE_CODE ? "same size" : "same");
	else
		table_cell(table, after > before ? DOUBTFUL : GOOD, "%c%s",
			   after > before ? '+' : '-',
			   as_count(kernel_change_size(change, measure)).text);
}

static void print_list(const struct diff_view *view, const char *title, const change_refs *picked)
{
	AUTO_DEMANGLER demangler = {.job = &view->screen->demangling};
	if (!picked->count)
		return;

	print_blank_line(&view->screen->out);
	AUTO_TABLE table = table_start(&view->screen->out, 2);
	table_columns(&table, LEFT, title);
	table_columns(&table, RIGHT, "     CODE", "REGS", " STACK");
	table_columns(&table, LEFT, "KERNEL");
	vector_each (change, picked) {
		table_text(&table, PLAIN, target_name((*change)->target).text);
		for (enum kernel_measure measure = 0; measure < MEASURES; measure++)
			add_value(&table, *change, measure);
		table_text(&table, PLAIN,
			   demangled_to_fit(&demangler, kernel_change_name(*change),
					    table_room(&table)));
	}
}

void diff_print_kernels(const struct diff_view *view, size_t build)
{
	struct output *out = &view->screen->out;
	const struct kernel_diff *kernels = &view->diff->builds[build].kernels;
	print_blank_line(out);
	if (view->diff->count > 2)
		print_line(out, BOLD, "Kernels from A to %c:", build_letter(build));
	if (!kernels->targets.count) {
		print_line(out, PLAIN,
			   "  No target is in both builds, so no kernels can be compared.");
		return;
	}
	print_counts(out, kernels);
	print_list(view, "CHANGED    ", &kernels->most_changed);
	print_list(view, "ADDED      ", &kernels->largest_added);
	print_list(view, "REMOVED    ", &kernels->largest_removed);
}
