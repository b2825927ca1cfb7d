#include "view/summary.h"

#include "view/out/json.h"
#include "view/out/table.h"
#include "view/out/units.h"
#include "view/words/problems.h"
#include "view/words/words.h"

#define BAR_COLUMNS 10
#define COLUMNS_FOR_BARS 74
// Fewer like files, such as the libraries of a toolkit, are each worth a table.
#define FEWEST_FOLDED 10

// Beside containers in data sections, "some" would look like a build that lacks something.
static bool has_code_in_data(const struct coverage *coverage)
{
	const size_t *placed = coverage->by_placement;
	return placed[PLACED_REGISTERED] > 1 && (placed[PLACED_IN_DATA] || placed[PLACED_BARE]);
}

static bool is_in_all(const struct coverage *coverage, const struct target_coverage *row)
{
	return row->containers == coverage->containers ||
	       (row->substantial && row->substantial >= coverage->substantial);
}

static bool is_in_all_registered(const struct coverage *coverage, const struct target_coverage *row)
{
	return has_code_in_data(coverage) &&
	       row->registered == coverage->by_placement[PLACED_REGISTERED];
}

// A share would mislead: headers do not say which containers a GPU needs.
static void print_targets(struct output *out, const struct coverage *coverage)
{
	AUTO_TABLE table = table_start(out, 2);
	if (!coverage->targets.count)
		return;
	table_columns(&table, LEFT, "TARGET", "KIND");
	bool bars = output_draws_bars(out) && (!out->columns || out->columns >= COLUMNS_FOR_BARS);
	table_columns(&table, RIGHT, "CONTAINERS");
	if (bars)
		table_columns(&table, LEFT, "");
	table_columns(&table, RIGHT, "COVERAGE", "STORED", "DECODED");
	vector_each (row, &coverage->targets) {
		bool in_all = is_in_all(coverage, row);
		bool in_main = is_in_all_registered(coverage, row);
		table_text(&table, in_all || in_main ? BOLD : PLAIN, target_name(row->target).text);
		table_text(&table, row->target.kind == KIND_CUBIN ? PLAIN : ACCENT,
			   kind_of(row->target.kind)->label);
		table_text(&table, PLAIN, as_count(row->containers).text);
		if (bars)
			table_text(&table, in_all || in_main ? GOOD : DIM,
				   as_bar(in_all ? coverage->containers : row->containers,
					  coverage->containers, BAR_COLUMNS, out->unicode)
					   .text);
		table_text(&table, in_all || in_main ? GOOD : PLAIN,
			   in_all    ? "all"
			   : in_main ? "all main"
				     : "some");
		table_text(&table, PLAIN, as_size(row->stored_bytes).text);
		table_text(&table, DIM, as_size(row->decoded_bytes).text);
	}
}

static void print_facts(struct output *out, const struct coverage *coverage)
{
	AUTO_BUFFER codecs = {0};
	AUTO_BUFFER isa = {0};
	coverage_describe_codecs(coverage, &codecs);
	version_range_describe(coverage->isa, &isa);
	print(out, PLAIN, "%s, %s of device code", as_many(coverage->containers, "container").text,
	      as_size(coverage->stored_bytes).text);
	if (codecs.size)
		print(out, PLAIN, " (%s)", buffer_text(&codecs));
	if (isa.size)
		print(out, PLAIN, ", PTX ISA %s", buffer_text(&isa));
	print_end(out);
}

static void print_link_inputs(struct output *out, const struct coverage *coverage)
{
	AUTO_FREE target_list targets = {0};
	AUTO_BUFFER names = {0};
	vector_each (row, &coverage->targets)
		if (row->relinked)
			vector_add(&targets, row->target);
	target_list_describe(&targets, &names);
	print_line(
		out, DIM, "  Not included: %s (%s), the inputs of a device link.",
		as_many(coverage->by_placement[PLACED_RELOCATABLE], "relocatable container").text,
		as_size(coverage->uncounted_bytes).text);
	if (targets.count)
		print_line(out, DIM,
			   "  Their %s counts for the linked container: the driver can link again "
			   "from it.",
			   buffer_text(&names));
}

static void print_notes(struct output *out, const struct host_file *file,
			const struct coverage *coverage)
{
	const size_t *placed = coverage->by_placement;
	if (placed[PLACED_IN_DATA])
		print_line(out, DIM,
			   "  Included: %s in data sections, which the program loads by choice.",
			   as_many(placed[PLACED_IN_DATA], "container").text);
	if (placed[PLACED_BARE])
		print_line(out, DIM, "  Included: %s in no container.",
			   as_many(placed[PLACED_BARE], "bare cubin").text);
	if (has_code_in_data(coverage))
		print_line(out, DIM,
			   "  'all main' means that every container in .nv_fatbin has the target.");
	bool overlooks_empty = false;
	vector_each (row, &coverage->targets)
		overlooks_empty |=
			is_in_all(coverage, row) && row->containers < coverage->containers;
	if (overlooks_empty)
		print_line(out, DIM,
			   "  'all' leaves out containers that are too small for a kernel.");
	if (placed[PLACED_RELOCATABLE] && host_file_has_loadable(file))
		print_link_inputs(out, coverage);
	else if (placed[PLACED_RELOCATABLE])
		print_line(out, DIM,
			   "  All relocatable: it must be device-linked before it can load.");
	if (coverage->obfuscated_entries)
		print_line(out, DIM, "  Included: %s, which can be listed but not decoded.",
			   as_many(coverage->obfuscated_entries, "obfuscated entry").text);
	if (file->problems.count)
		print_line(out, BAD, "  Incomplete: part of this file was not read or understood.");
}

static void print_file(struct output *out, const struct host_file *file,
		       const struct selection *selection)
{
	AUTO_COVERAGE coverage = {0};
	coverage_add(&coverage, file, selection);
	print_line(out, BOLD, "%s", file->node->path);
	print(out, PLAIN, "  %s%s%s, ", binary_format_names[file->format], file->cpu ? " " : "",
	      cpu_names[file->cpu]);
	print_facts(out, &coverage);
	print_targets(out, &coverage);
	print_notes(out, file, &coverage);
}

static void print_group(struct output *out, const struct like_files *group)
{
	const struct host_file *file = group->first;
	print(out, BOLD, "%s like %s", as_many(group->count, "file").text, file->node->path);
	print_line(out, DIM, "  (-v shows each)");
	print(out, PLAIN, "  %s%s%s, ", binary_format_names[file->format], file->cpu ? " " : "",
	      cpu_names[file->cpu]);
	print_facts(out, &group->coverage);
	print_targets(out, &group->coverage);
	print_notes(out, file, &group->coverage);
}

static void print_summary(struct output *out, const struct summary_view *view)
{
	const struct file_groups *groups = view->groups;
	const struct coverage *total = &groups->total;
	bool first = true;
	vector_each (file, &view->model->files) {
		const struct like_files *group =
			map_value(&groups->all, groups->of_file[file - view->model->files.items]);
		bool is_folded = group && !view->verbose && group->count >= FEWEST_FOLDED;
		if (!group || (is_folded && file != group->first))
			continue;
		if (!first)
			print_blank_line(out);
		first = false;
		if (is_folded)
			print_group(out, group);
		else
			print_file(out, file, view->selection);
	}
	if (total->files > 1 && !first) {
		print_blank_line(out);
		print_line(out, BOLD, "Total");
		print(out, PLAIN, "  %s, ", as_many(total->files, "file").text);
		print_facts(out, total);
		print_targets(out, total);
	}
	bool has_some = false;
	vector_each (row, &total->targets)
		has_some |= !is_in_all(total, row) && !is_in_all_registered(total, row);
	if (has_some)
		print_line(out, DIM,
			   "  A target in 'some' may still be all that a GPU needs: 'fatscope "
			   "check' tells.");
}

static void write_summary(struct output *out, const struct model *model,
			  const struct selection *selection, const struct coverage *total)
{
	struct json json = json_start(out);
	json_each (&json, "files", file, &model->files) {
		AUTO_COVERAGE coverage = {0};
		coverage_add(&coverage, file, selection);
		json_file(&json, file);
		json_string(&json, "format",
			    file->format ? binary_format_names[file->format] : NULL);
		json_string(&json, "cpu", file->cpu ? cpu_names[file->cpu] : NULL);
		json_number(&json, "file_bytes", file->size);
		json_coverage(&json, &coverage);
		json_close(&json);
	}
	json_object(&json, "total");
	json_number(&json, "files", total->files);
	json_coverage(&json, total);
	json_close(&json);
	json_finish(&json, model);
}

void summary_show(const struct summary_view *view)
{
	if (screen_wants_json(view->screen))
		write_summary(&view->screen->out, view->model, view->selection,
			      &view->groups->total);
	else
		print_summary(&view->screen->out, view);
	note_empty_selection(view->screen, view->selection, view->model);
}
