#include "view/size.h"

#include "fatbin/kernel_name.h"
#include "view/gpu_changes.h"
#include "view/problems.h"
#include "view/table.h"
#include "view/units.h"

#define BAR_COLUMNS 16

static void print_sizes(struct output *out, const struct sizes *sizes, enum size_grouping grouping)
{
	static const char *const titles[] = {"TARGET", "FILE", "KIND", "KERNEL", "TEMPLATE"};
	AUTO_TABLE table = table_start(out, 0);
	AUTO_BUFFER label = {0};
	bool bars = output_draws_bars(out);
	uint64_t largest = 0;
	vector_each (row, &sizes->rows)
		largest = MAX(largest, row->stored_bytes);
	// Padded to their full width, so that the room for names is known from the first row.
	table_column(&table, "  STORED", RIGHT);
	table_column(&table, "SHARE", RIGHT);
	if (bars)
		table_column(&table, "                ", LEFT);
	table_column(&table, " DECODED", RIGHT);
	table_column(&table, titles[grouping], LEFT);

	vector_each (row, &sizes->rows) {
		bool is_name = grouping >= SIZE_BY_KERNEL && !row->is_overhead;
		kernel_name_shorten(bytes_of(row->label), is_name ? table_room(&table) : SIZE_MAX,
				    &label);
		table_text(&table, PLAIN, as_size(row->stored_bytes).text);
		table_text(&table, PLAIN, as_share(row->stored_bytes, sizes->stored_bytes).text);
		if (bars)
			table_text(
				&table, row->is_overhead ? DIM : ACCENT,
				as_bar(row->stored_bytes, largest, BAR_COLUMNS, out->unicode).text);
		table_text(&table, DIM, as_size(row->decoded_bytes).text);
		table_text(&table, row->is_overhead ? DIM : PLAIN, buffer_text(&label));
	}
	table_text(&table, BOLD, as_size(sizes->stored_bytes).text);
	table_text(&table, BOLD, "100%");
	if (bars)
		table_text(&table, PLAIN, "");
	table_text(&table, BOLD, as_size(sizes->decoded_bytes).text);
	table_text(&table, BOLD, "total");
}

static void print_drop(struct output *out, const struct drop *drop, const struct sizes *sizes)
{
	AUTO_BUFFER names = {0};
	target_list_describe(drop->targets, &names);
	print_blank_line(out);
	print_line(out, BOLD, "Dropping %s would save %s (%s).", buffer_text(&names),
		   as_size(drop->stored_bytes).text,
		   as_share(drop->stored_bytes, sizes->stored_bytes).text);
	print_gpu_changes(out, &drop->gpus);
	if (!drop->gpus.of[GPU_LOST].count)
		print_line(out, PLAIN, "  No GPU would be lost.");
}

static void write_sizes(struct output *out, const struct model *model, const struct sizes *sizes,
			const struct drop *drop)
{
	struct json json = json_start(out);
	json_number(&json, "stored_bytes", sizes->stored_bytes);
	json_number(&json, "decoded_bytes", sizes->decoded_bytes);
	json_array(&json, "rows");
	vector_each (row, &sizes->rows) {
		json_row(&json, NULL);
		json_string(&json, "name", row->label);
		json_bool(&json, "overhead", row->is_overhead);
		json_number(&json, "stored_bytes", row->stored_bytes);
		json_number(&json, "decoded_bytes", row->decoded_bytes);
		json_close(&json);
	}
	json_close(&json);
	if (drop->targets) {
		json_object(&json, "drop");
		json_targets(&json, "targets", drop->targets);
		json_number(&json, "stored_bytes", drop->stored_bytes);
		json_number(&json, "decoded_bytes", drop->decoded_bytes);
		write_gpu_changes(&json, &drop->gpus);
		json_close(&json);
	}
	json_finish(&json, model);
}

void size_show(struct screen *screen, const struct model *model, const struct size_request *request,
	       const struct sizes *sizes, const struct drop *drop)
{
	if (screen_wants_json(screen)) {
		write_sizes(&screen->out, model, sizes, drop);
	} else if (model_has_device_code(model)) {
		print_sizes(&screen->out, sizes, request->grouping);
		if (drop->stored_bytes && !model_has_errors(model))
			print_drop(&screen->out, drop, sizes);
	}
	vector_each (target, &drop->absent)
		screen_note(screen, "there is no %s to drop", target_name(*target).text);
	note_empty_selection(screen, request->selection, model);
}
