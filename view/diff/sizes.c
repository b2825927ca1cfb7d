// What grew and what shrank, by kernel, template or section.
#include "view/diff/diff.h"
#include "view/out/table.h"
#include "view/out/units.h"
#include "view/size/size.h"

static void add_change(struct table *table, uint64_t before, uint64_t after)
{
	table_text(table, after > before ? DOUBTFUL : GOOD, as_size_change(before, after).text);
}

static void add_costs(const struct diff *diff, struct table *table, const struct cost *costs)
{
	const struct cost *last = &costs[diff->count - 1];
	for (const struct cost *cost = costs; cost <= last; cost++)
		table_text(table, cost->stored ? PLAIN : DIM,
			   cost->stored ? as_size(cost->stored).text : "-");
	add_change(table, costs->stored, last->stored);
	if (diff->sizes.is_packed)
		add_change(table, costs->packed, last->packed);
}

void diff_print_sizes(const struct diff_view *view)
{
	const struct diff *diff = view->diff;
	const struct size_diff *sizes = &diff->sizes;
	AUTO_DEMANGLER demangler = {.job = &view->screen->demangling};
	print_blank_line(&view->screen->out);
	struct table table = table_start(&view->screen->out, 2);
	// Padded to their full width, so that the room for names is known from the first row.
	for (size_t i = 0; i < diff->count; i++) {
		char title[] = "       A";
		*strchr(title, 'A') = build_letter(i);
		table_columns(&table, RIGHT, title);
	}
	table_columns(&table, RIGHT, "   CHANGE");
	if (sizes->is_packed)
		table_columns(&table, RIGHT, "   PACKED");
	table_columns(&table, LEFT, grouping_title(sizes->grouping));

	for (const struct size_change *row = sizes->rows.items;
	     row < sizes->rows.items + sizes->shown; row++) {
		add_costs(diff, &table, row->costs);
		table_text(&table, PLAIN, name_to_fit(&demangler, row->label, table_room(&table)));
	}
	if (sizes->shown < sizes->groups) {
		add_costs(diff, &table, sizes->rest);
		table_cell(&table, DIM, "[%s more, of which %s changed]",
			   as_count(sizes->groups - sizes->shown).text,
			   as_count(sizes->changed - sizes->shown).text);
	}
	for (size_t i = sizes->groups; i < sizes->rows.count; i++) {
		const struct size_change *row = &sizes->rows.items[i];
		if (!row->costs[0].stored && !row->costs[diff->count - 1].stored &&
		    !row->moved.packed)
			continue;
		add_costs(diff, &table, row->costs);
		table_text(&table, DIM, row->label);
	}
	add_costs(diff, &table, sizes->totals);
	table_text(&table, BOLD, "total");
	table_finish(&table);
	print_line(&view->screen->out, DIM, "  Rows are estimates where entries are compressed%s.",
		   sizes->is_packed ? ", and so is PACKED, the change in the package" : "");
}

void diff_write_sizes(const struct diff *diff, struct json *json)
{
	json_each (json, "rows", row, &diff->sizes.rows) {
		json_row(json, NULL);
		json_string(json, "name", row->label);
		json_bool(json, "overhead", row->is_overhead);
		json_array(json, "builds");
		for (size_t i = 0; i < diff->count; i++) {
			json_row(json, NULL);
			json_cost(json, row->costs[i], diff->sizes.is_packed);
			json_close(json);
		}
		json_close(json);
		json_close(json);
	}
}
