#include "view/size/size.h"

#include "base/text.h"
#include "view/out/table.h"
#include "view/out/units.h"
#include "view/words/gpu_changes.h"
#include "view/words/problems.h"
#include "view/words/reasons.h"

#define BAR_COLUMNS 16

const char *grouping_title(enum size_grouping grouping)
{
	static const char *const titles[] = {"TARGET", "FILE",	   "KIND",
					     "KERNEL", "TEMPLATE", "SECTION"};
	return titles[grouping];
}

static void add_row(const struct sizes *sizes, struct table *table, const struct size_row *row,
		    uint64_t largest)
{
	const struct output *out = table->out;
	bool is_total = !largest;
	enum style style = is_total ? BOLD : PLAIN;
	uint64_t shipped = cost_shipped(row->cost, sizes->is_packed);
	// The rest of a package is not unpacked here.
	bool is_unpacked = row->cost.stored || !row->cost.packed;
	table_text(table, style, as_size(shipped).text);
	table_text(table, style,
		   as_share(shipped, cost_shipped(sizes->total, sizes->is_packed)).text);
	if (output_draws_bars(out))
		table_text(table, row->is_overhead ? DIM : ACCENT,
			   is_total ? ""
				    : as_bar(shipped, largest, BAR_COLUMNS, out->unicode).text);
	if (sizes->is_packed)
		table_text(table, style, is_unpacked ? as_size(row->cost.stored).text : "-");
	table_text(table, is_total ? BOLD : DIM,
		   is_unpacked ? as_size(row->cost.decoded).text : "-");
}

static const char *label_of(const struct size_view *view, const struct size_row *row, size_t room)
{
	if (row->file)
		return short_path(view->model, row->file);
	bool is_name = groups_by_name(view->request->grouping) && !row->is_overhead;
	return is_name ? name_to_fit(view->request->demangler, row->label, room) : row->label;
}

static void print_sizes(const struct size_view *view)
{
	const struct sizes *sizes = view->sizes;
	AUTO_TABLE table = table_start(&view->screen->out, 0);
	uint64_t largest = 1;
	vector_each (row, &sizes->rows)
		largest = MAX(largest, cost_shipped(row->cost, sizes->is_packed));
	// Padded to their full width, so that the room for names is known from the first row.
	table_columns(&table, RIGHT, sizes->is_packed ? "  PACKED" : "  STORED", "SHARE");
	if (output_draws_bars(table.out))
		table_columns(&table, LEFT, "                ");
	if (sizes->is_packed)
		table_columns(&table, RIGHT, "  STORED");
	table_columns(&table, RIGHT, " DECODED");
	table_columns(&table, LEFT, grouping_title(view->request->grouping));

	vector_each (row, &sizes->rows) {
		add_row(sizes, &table, row, largest);
		table_text(&table, row->is_overhead ? DIM : PLAIN,
			   label_of(view, row, table_room(&table)));
	}
	add_row(sizes, &table, &(struct size_row){.cost = sizes->total}, 0);
	table_text(&table, BOLD, "total");
}

// Deflate looks back only 32 KiB, so there a target costs the same whatever else is built.
static bool may_share_bytes(const struct model *model)
{
	static const char *const deflated[] = {".whl", ".zip", ".gz", ".tgz", STANDARD_INPUT_NAME};
	const struct node *package = model->files.items->node;
	while (package->kind == NODE_MEMBER)
		package = package->parent;
	array_each (ending, deflated)
		if (text_ends_with(package->path, *ending))
			return false;
	return true;
}

static void print_estimates(const struct size_view *view)
{
	struct output *out = &view->screen->out;
	if (view->sizes->is_packed)
		print_line(out, DIM,
			   "PACKED is in the package: its total is exact, its rows are estimates.");
	if (view->sizes->is_packed && may_share_bytes(view->model))
		print_line(out, DIM,
			   "Here they are rough: like code shares bytes, and the first copy pays.");
	if (view->request->grouping >= SIZE_BY_KERNEL)
		print_line(out, DIM, "STORED is an estimate where entries are compressed.");
}

// "from compute_50 to compute_35 on 5.0 5.2; from sm_86 to sm_80 on 8.6".
static void print_fallbacks(struct output *out, const struct drop *drop)
{
	AUTO_BUFFER text = {0};
	vector_each (fallback, &drop->fallbacks) {
		if (fallback == drop->fallbacks.items ||
		    target_compare(fallback->before, fallback[-1].before) ||
		    target_compare(fallback->after, fallback[-1].after)) {
			buffer_join(&text, "; ", "from %s to %s on",
				    target_name(fallback->before).text,
				    target_name(fallback->after).text);
		}
		buffer_printf(&text, " %s", capability_name(fallback->sm).text);
	}
	if (!text.size)
		return;
	print_labelled(out, "Falls back:    ", buffer_text(&text));
	print_labelled(out, "Price:         ",
		       "a GPU that falls back on another target may run slower, or get stubs for "
		       "kernels that test __CUDA_ARCH__. Afterwards, look for them with "
		       "'fatscope check --kernels'.");
}

static void write_fallbacks(struct json *json, const struct drop *drop)
{
	json_each (json, "fallbacks", fallback, &drop->fallbacks) {
		json_row(json, NULL);
		json_string(json, "gpu", capability_name(fallback->sm).text);
		json_string(json, "before", target_name(fallback->before).text);
		json_string(json, "after", target_name(fallback->after).text);
		json_close(json);
	}
}

static void print_drop(struct output *out, const struct drop *drop, const struct sizes *sizes)
{
	AUTO_BUFFER names = {0};
	struct cost saving = drop->saving;
	uint64_t package = sizes->total.packed;
	target_list_describe(drop->targets, &names);
	print_blank_line(out);
	if (sizes->is_packed) {
		print_line(out, BOLD, "Dropping %s would save about %s of the package (%s).",
			   buffer_text(&names), as_size(saving.packed).text,
			   as_share(saving.packed, package).text);
		print_labelled_format(out, "Package:       ", "from %s to about %s",
				      as_size(package).text,
				      as_size(package - MIN(package, saving.packed)).text);
		print_labelled_format(out, "Unpacked:      ", "%s less (%s)",
				      as_size(saving.stored).text,
				      as_share(saving.stored, sizes->total.stored).text);
	} else {
		print_line(out, BOLD, "Dropping %s would save %s (%s).", buffer_text(&names),
			   as_size(saving.stored).text,
			   as_share(saving.stored, sizes->total.stored).text);
	}
	print_gpu_changes(out, &drop->gpus);
	if (!drop->gpus.of[GPU_LOST].count)
		print_line(out, PLAIN, "  No GPU would be lost.");
	names.size = 0;
	vector_each (sm, &drop->already_failing)
		buffer_printf(&names, " %s", capability_name(*sm).text);
	if (names.size)
		print_line(out, PLAIN, "  The build fails on%s already; 'fatscope check' says why.",
			   buffer_text(&names));
	print_fallbacks(out, drop);
}

static void print_limit(const struct size_view *view)
{
	const struct trim *limit = view->limit;
	struct output *out = &view->screen->out;
	struct phrase bytes = as_size(limit->limit);
	if (limit->now <= limit->limit) {
		print(out, GOOD, "Yes:");
		print_line(out, PLAIN, " at %s, it is within %s already.", as_size(limit->now).text,
			   bytes.text);
	} else if (trim_is_enough(limit)) {
		print(out, GOOD, "Yes:");
		print_line(out, PLAIN, " it can get under %s, to about %s, and keep its GPUs.",
			   bytes.text, as_size(limit->reached).text);
		if (view->sizes->is_packed && limit->reached > limit->limit - limit->limit / 50)
			print_labelled(out, "Note:",
				       "The estimate is within 2% of the limit. For a margin, ask "
				       "for a lower one.");
	} else if (!model_is_complete(view->model)) {
		print(out, DOUBTFUL, "Cannot tell:");
		print_line(out, PLAIN, " part of the input was not understood.");
	} else {
		print(out, BAD, "No:");
		print_line(out, PLAIN,
			   " it gets down to about %s, not under %s, if it keeps its GPUs.",
			   as_size(limit->reached).text, bytes.text);
		print_labelled(out, "Next:",
			       "'fatscope size' shows other savings, and --drop what giving up a "
			       "GPU would save.");
	}
}

void json_cost(struct json *json, struct cost cost, bool is_packed)
{
	json_number(json, "stored_bytes", cost.stored);
	json_number(json, "decoded_bytes", cost.decoded);
	json_optional(json, "packed_bytes", is_packed, cost.packed);
}

static void write_sizes(const struct size_view *view)
{
	const struct sizes *sizes = view->sizes;
	struct json json = json_start(&view->screen->out);
	json_cost(&json, sizes->total, sizes->is_packed);
	json_each (&json, "rows", row, &sizes->rows) {
		json_row(&json, NULL);
		json_string(&json, "name", row->label);
		json_bool(&json, "overhead", row->is_overhead);
		json_cost(&json, row->cost, sizes->is_packed);
		json_close(&json);
	}
	if (view->drop) {
		json_object(&json, "drop");
		json_targets(&json, "targets", view->drop->targets);
		json_cost(&json, view->drop->saving, sizes->is_packed);
		write_gpu_changes(&json, &view->drop->gpus);
		write_fallbacks(&json, view->drop);
		json_close(&json);
	}
	if (view->limit) {
		json_object(&json, "under");
		json_number(&json, "limit_bytes", view->limit->limit);
		json_number(&json, "reached_bytes", view->limit->reached);
		json_bool(&json, "compresses", view->limit->compresses);
		json_bool(&json, "ok",
			  trim_is_enough(view->limit) && !model_has_errors(view->model));
		json_close(&json);
	}
	if (view->duplicates)
		write_duplicates(view, &json);
	if (view->advice)
		write_advice(&json, view->advice, sizes->is_packed);
	if (view->pruning) {
		json_object(&json, "pruning");
		prune_write(view->pruning, &json);
		json_close(&json);
	}
	json_finish(&json, view->model);
}

static void print_pruning(const struct size_view *view)
{
	struct output *out = &view->screen->out;
	struct prune_request request = {.compresses = view->limit && view->limit->compresses};
	if (view->drop && view->drop->saving.stored)
		request.dropped = *view->drop->targets;
	if (view->pruning) {
		print_blank_line(out);
		prune_print(view->pruning);
		request = view->pruning->plan->saved ? *view->pruning->request
						     : (struct prune_request){0};
	}
	if (view->can_prune)
		print_prune_command(out, view->pruning ? "Run:" : "No rebuild:     ", view->model,
				    &request);
}

static void print_all(const struct size_view *view)
{
	struct output *out = &view->screen->out;
	if (view->duplicates) {
		print_duplicates(view);
	} else if (!view->limit || view->request->grouping != SIZE_BY_TARGET) {
		print_sizes(view);
		print_estimates(view);
	}
	if (model_has_errors(view->model))
		return;
	if (view->limit)
		print_limit(view);
	if (view->drop && view->drop->saving.stored)
		print_drop(out, view->drop, view->sizes);
	if (view->advice)
		print_advice(view);
	print_pruning(view);
}

void size_show(const struct size_view *view)
{
	struct screen *screen = view->screen;
	if (screen_wants_json(screen))
		write_sizes(view);
	else if (model_has_device_code(view->model))
		print_all(view);
	for (size_t i = 0; view->drop && i < view->drop->absent.count; i++)
		screen_note(screen, "there is no %s to drop",
			    target_name(view->drop->absent.items[i]).text);
	note_lacks(screen, model_lacks(view->model) & size_needs(view->request->grouping));
	if (view->advice && view->advice->is_unmeasured)
		screen_note(screen, "a snapshot holds no code, so compression was not tried");
	if (view->advice && view->advice->lacks_room)
		screen_note(screen, "some code could not be copied to " TEMPORARY_VARIABLE
				    ", so compressing it was not tried");
	note_empty_selection(screen, view->request->selection, view->model);
}
