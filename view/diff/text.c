// The diff on one screen, as text or Markdown: a column for each build, and one for the change.
#include "base/text.h"
#include "view/diff/diff.h"
#include "view/out/table.h"
#include "view/out/units.h"
#include "view/words/few.h"
#include "view/words/gpu_changes.h"
#include "view/words/problems.h"
#include "view/words/short_names.h"
#include "view/words/words.h"

#define FEW_TARGETS 8

// Text has a target's containers and its size in one cell. Markdown gives each a column.
static bool has_coverage_columns(const struct table *table)
{
	return table->out->format == FORMAT_MARKDOWN;
}

static void start_table(const struct diff *diff, struct table *table, const char *title,
			bool with_coverage)
{
	table_columns(table, LEFT, title);
	for (size_t i = 0; i < diff->count; i++) {
		table_columns(table, RIGHT, (const char[]){build_letter(i), '\0'});
		if (with_coverage)
			table_columns(table, RIGHT, "CONTAINERS");
	}
	table_columns(table, RIGHT, diff->count > 2 ? "FIRST TO LAST" : "CHANGE");
	table_columns(table, LEFT, "");
}

// A build's cell in the table of targets. `containers` may be empty.
static void add_cell(struct table *table, enum style style, const char *value,
		     const char *containers)
{
	if (*containers && !has_coverage_columns(table))
		table_cell(table, style, "%s %9s", containers, value);
	else
		table_text(table, style, value);
	if (has_coverage_columns(table))
		table_text(table, style, containers);
}

static void end_row(struct table *table, uint64_t before, uint64_t after, enum style style,
		    const char *remark)
{
	table_text(table, PLAIN, as_size_change(before, after).text);
	table_text(table, style, remark);
}

static void add_target(const struct diff *diff, struct table *table, struct target target)
{
	const struct compared_build *last = &diff->builds[diff->count - 1];
	uint64_t first_bytes = 0;
	uint64_t bytes = 0;
	table_text(table, BOLD, target_name(target).text);
	for (size_t i = 0; i < diff->count; i++) {
		const struct coverage *coverage = &diff->builds[i].coverage;
		const struct target_coverage *row = coverage_find(coverage, target);
		bytes = row ? row->stored_bytes : 0;
		first_bytes = i ? first_bytes : bytes;
		AUTO_BUFFER some = {0};
		if (!row)
			add_cell(table, DIM, diff->builds[i].is_whole ? "-" : "?", "");
		else if (row->containers == coverage->containers)
			add_cell(table, PLAIN, as_size(bytes).text, "all");
		else if (buffer_printf(&some, "%zu/%zu", row->containers, coverage->containers))
			add_cell(table, DOUBTFUL, as_size(bytes).text, buffer_text(&some));
	}
	if (target_list_has(&last->removed, target))
		end_row(table, first_bytes, bytes, BAD, "removed");
	else if (target_list_has(&last->added, target))
		end_row(table, first_bytes, bytes, GOOD, "added");
	else
		end_row(table, first_bytes, last->is_whole ? bytes : first_bytes, DOUBTFUL,
			target_list_has(&last->coverage_changed, target) ? "coverage" : "");
}

// With `only_quiet`, the sum of the targets whose coverage is the same everywhere.
static void add_sum(const struct diff *diff, struct table *table, const char *label,
		    bool only_quiet)
{
	uint64_t first_bytes = 0;
	uint64_t bytes = 0;
	table_text(table, PLAIN, label);
	for (size_t i = 0; i < diff->count; i++) {
		bytes = only_quiet ? diff->builds[i].quiet_bytes
				   : diff->builds[i].coverage.stored_bytes;
		first_bytes = i ? first_bytes : bytes;
		add_cell(table, PLAIN, as_size(bytes).text, "");
	}
	end_row(table, first_bytes, bytes, DIM, only_quiet ? "same coverage; -v lists them" : "");
}

static void add_package(const struct diff *diff, struct table *table)
{
	uint64_t first = diff->builds[0].package_bytes;
	uint64_t last = diff->builds[diff->count - 1].package_bytes;
	if (!first && !last)
		return;
	table_text(table, PLAIN, "Package");
	for (size_t i = 0; i < diff->count; i++) {
		uint64_t bytes = diff->builds[i].package_bytes;
		add_cell(table, bytes ? PLAIN : DIM, bytes ? as_size(bytes).text : "?", "");
	}
	end_row(table, first && last ? first : last, last, PLAIN, "");
}

enum property { CONTAINERS, TOOLKIT, ISA, CODEC, FLOOR, PROPERTIES };

static void describe_property(const struct compared_build *build, enum property property,
			      struct buffer *into)
{
	into->size = 0;
	if (property == CONTAINERS)
		buffer_add(into, as_count(build->coverage.containers).text);
	else if (property == CODEC)
		coverage_describe_codecs(&build->coverage, into);
	else if (property != FLOOR)
		version_range_describe(
			property == ISA ? build->coverage.isa : build->coverage.toolkit, into);
	else if (build->driver_floor)
		buffer_add(into, driver_name(build->driver_floor).text);
	buffer_add(into, into->size ? "" : "-");
}

static void add_property(const struct diff *diff, struct table *table, enum property property)
{
	static const char *const labels[PROPERTIES] = {"Containers", "Toolkit", "PTX ISA", "Codec",
						       "Driver floor"};
	AUTO_BUFFER first = {0};
	AUTO_BUFFER text = {0};
	describe_property(&diff->builds[0], property, &first);
	table_text(table, PLAIN, labels[property]);
	for (size_t i = 0; i < diff->count; i++) {
		describe_property(&diff->builds[i], property, &text);
		add_cell(table,
			 text_equal(buffer_text(&first), buffer_text(&text)) ? PLAIN : ACCENT,
			 buffer_text(&text), "");
	}
	bool rose = diff->builds[diff->count - 1].driver_floor > diff->builds[0].driver_floor &&
		    diff->builds[0].driver_floor;
	end_row(table, 0, 0, BAD, property == FLOOR && rose ? "raised" : "");
}

static void print_targets(const struct diff_view *view)
{
	const struct diff *diff = view->diff;
	AUTO_TABLE table = table_start(&view->screen->out, 2);
	size_t quiet = diff->quiet.count;
	bool folds = !view->verbose && diff->targets.count > FEW_TARGETS && quiet > 1;

	start_table(diff, &table, "TARGET", has_coverage_columns(&table));
	vector_each (target, &diff->targets)
		if (!folds || !target_list_has(&diff->quiet, *target))
			add_target(diff, &table, *target);
	if (folds)
		add_sum(diff, &table,
			as_many(quiet, quiet < diff->targets.count ? "other" : "target").text,
			true);
	add_sum(diff, &table, "Device code", false);
	add_package(diff, &table);
	for (enum property property = 0; property < PROPERTIES; property++)
		add_property(diff, &table, property);
}

static uint64_t cell_bytes(const struct diff *diff, size_t row, size_t build)
{
	return diff_library(diff, row, build)->stored_bytes;
}

const char *library_status_name(enum library_status status)
{
	static const char *const names[] = {"same", "changed", "added", "removed", "unread"};
	return names[status];
}

void diff_name_libraries(const struct diff *diff, word_list *names)
{
	for (size_t row = 0; row < pairing_rows(&diff->pairing); row++) {
		const struct host_file **files = pairing_row(&diff->pairing, row);
		size_t named = diff->count - 1;
		while (named && !files[named])
			named--;
		vector_add(names, files[named]->node->path);
	}
	paths_shorten(names);
}

static void add_library(const struct diff *diff, struct table *table, const char *name,
			const struct library_row *shown)
{
	const struct host_file **files = pairing_row(&diff->pairing, shown->row);
	size_t last = diff->count - 1;
	table_text(table, PLAIN, name);
	for (size_t i = 0; i < diff->count; i++)
		table_text(table, files[i] ? PLAIN : DIM,
			   files[i] ? as_size(cell_bytes(diff, shown->row, i)).text : "-");
	end_row(table, cell_bytes(diff, shown->row, 0), cell_bytes(diff, shown->row, last),
		shown->status == LIBRARY_REMOVED ? BAD
		: shown->status == LIBRARY_ADDED ? GOOD
						 : DIM,
		library_status_name(shown->status));
}

static void print_libraries(const struct diff_view *view)
{
	const struct diff *diff = view->diff;
	struct output *out = &view->screen->out;
	const struct library_row *rows = diff->ranked.items;
	AUTO_FREE word_list names = {0};
	size_t count = diff->ranked.count;
	size_t shown = view->verbose ? count : few_shown(diff->differing, FEW_LINES, false);
	diff_name_libraries(diff, &names);
	if (count < 2 || !shown || names.count < count)
		return;
	print_blank_line(out);
	struct table table = table_start(out, 2);
	start_table(diff, &table, "LIBRARY", false);
	for (size_t i = 0; i < shown; i++)
		add_library(diff, &table, names.items[rows[i].row], &rows[i]);
	table_finish(&table);
	if (shown < count)
		print_line(out, DIM, "  %zu more differ and %zu are the same; -v lists them.",
			   diff->differing - shown, count - diff->differing);
}

static void print_conclusion(const struct diff_view *view)
{
	const struct diff *diff = view->diff;
	struct output *out = &view->screen->out;
	AUTO(string_list_release) string_list violations = {0};
	diff_list_violations(diff, &violations);
	print_blank_line(out);
	if (diff->differs)
		print_line(out, BOLD, "The device code differs.");
	else if (diff->is_whole && diff->request->patterns.count)
		print_line(out, GOOD, "Those kernels are the same.");
	else if (diff->is_whole)
		print_line(out, GOOD,
			   diff->request->with_kernels
				   ? "The device code is the same, kernel for kernel."
				   : "Targets and sizes are the same; --kernels compares the code "
				     "itself.");
	if (!diff->is_whole)
		print_line(out, BAD, "Incomplete: part of the input was not read or understood.");
	vector_each (violation, &violations)
		print_line(out, BAD, "Fails on %s.", *violation);
	if (diff->request->is_gate && diff->conclusion == CONCLUSION_YES)
		print_line(out, GOOD, "Nothing that --fail-on names has happened.");
}

static void print_builds(const struct diff_view *view)
{
	const struct diff *diff = view->diff;
	struct output *out = &view->screen->out;
	print_targets(view);
	for (size_t i = 1; i < diff->count; i++) {
		if (diff->count > 2)
			print_line(out, BOLD, "From A to %c:", build_letter(i));
		if (!print_gpu_changes(out, &diff->builds[i].gpus) && diff->is_whole)
			print_line(out, DIM, "  The same GPUs are served, with the same drivers.");
	}
	print_libraries(view);
}

static void print_diff(const struct diff_view *view)
{
	const struct diff *diff = view->diff;
	struct output *out = &view->screen->out;
	for (size_t i = 0; i < diff->count; i++) {
		print(out, BOLD, "%c:", build_letter(i));
		print_line(out, PLAIN, " %s", build_path(&diff->builds[i]));
	}
	if (!diff->request->patterns.count)
		print_builds(view);
	if (diff->request->grouping != SIZE_BY_TARGET)
		diff_print_sizes(view);
	for (size_t i = 1; i < diff->count && diff->request->with_kernels; i++)
		diff_print_kernels(view, i);
	if (view->listings)
		diff_print_listings(view);
	print_conclusion(view);
}

void diff_show(const struct diff_view *view)
{
	const struct diff *diff = view->diff;
	unsigned needs = size_needs(diff->request->grouping) | (diff->differs ? LACKS_LINKS : 0);
	if (screen_wants_json(view->screen))
		diff_write_json(view);
	else if (diff->targets.count)
		print_diff(view);
	note_lacks(view->screen, diff->lacks & needs);
	diff_note_doubts(view);
}
