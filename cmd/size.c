#include "analysis/coverage.h"
#include "analysis/sizes.h"
#include "cmd/session.h"
#include "fatbin/kernel_name.h"
#include "scan/kernels.h"
#include "view/gpu_changes.h"
#include "view/names.h"
#include "view/table.h"
#include "view/units.h"

#define DEFAULT_TOP 20
#define BAR_COLUMNS 16

struct settings {
	unsigned grouping;
	uint64_t top;
	bool all;
	word_list drop;
};

// What leaving some targets out would do.
struct dropping {
	target_list targets;
	struct size_row saved;
	struct gpu_changes gpus;
};

static void dropping_release(struct dropping *dropping)
{
	free(dropping->targets.items);
	gpu_changes_release(&dropping->gpus);
}

static const char *demangle(void *demangler, const struct name *name)
{
	return demangled(demangler, name);
}

static void measure(struct session *session, const struct settings *settings,
		    struct inventory *inventory, struct sizes *sizes)
{
	AUTO_DEMANGLER demangler = {.session = session};
	struct size_request request = {settings->grouping, &session->selection,
				       (size_t)MIN(settings->top, SIZE_MAX), demangle, &demangler};
	if (request.grouping >= SIZE_BY_KERNEL) {
		vector_each (file, &inventory->files) {
			AUTO_FREE index_list entries = {0};
			selection_list(&session->selection, file, &entries);
			kernels_load(inventory, file, &entries, DETAIL_RESOURCES);
		}
		demangler_prepare(&demangler, inventory);
		if (!request.top && !settings->all && !session_wants_json(session))
			request.top = DEFAULT_TOP;
	}
	sizes_measure(inventory, &request, sizes);
}

static void try_dropping(struct session *session, struct inventory *inventory,
			 struct dropping *dropping)
{
	AUTO_JUDGE judge = {0};
	AUTO_COVERAGE held = {0};
	judge_create(inventory, &session->shared.roles, &judge);
	struct reach before = reach_of(&judge, NULL);
	struct reach after = reach_of(&judge, &dropping->targets);
	reach_compare(&before, &after, &dropping->gpus);
	dropping->saved = sizes_of_targets(inventory, &dropping->targets);

	vector_each (file, &inventory->files)
		coverage_add(&held, file, NULL);
	vector_each (target, &dropping->targets)
		if (held.targets.count && !coverage_find(&held, *target))
			session_note(session, "there is no %s to drop", target_name(*target).text);
}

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

static void print_dropping(struct output *out, const struct dropping *dropping,
			   const struct sizes *sizes)
{
	AUTO_BUFFER names = {0};
	target_list_describe(&dropping->targets, &names);
	print_blank_line(out);
	print_line(out, BOLD, "Dropping %s would save %s (%s).", buffer_text(&names),
		   as_size(dropping->saved.stored_bytes).text,
		   as_share(dropping->saved.stored_bytes, sizes->stored_bytes).text);
	if (!print_gpu_changes(out, &dropping->gpus))
		print_line(out, PLAIN, "  No GPU would be lost.");
}

static void write_sizes(struct output *out, const struct inventory *inventory,
			const struct sizes *sizes, const struct dropping *dropping)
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
	if (dropping->targets.count) {
		json_object(&json, "drop");
		json_targets(&json, "targets", &dropping->targets);
		json_number(&json, "stored_bytes", dropping->saved.stored_bytes);
		json_number(&json, "decoded_bytes", dropping->saved.decoded_bytes);
		write_gpu_changes(&json, &dropping->gpus);
		json_close(&json);
	}
	json_finish(&json, inventory, 1);
}

static enum status run(struct session *session, void *given)
{
	const struct settings *settings = given;
	AUTO_INVENTORY inventory = {0};
	AUTO(sizes_release) struct sizes sizes = {0};
	AUTO(dropping_release) struct dropping dropping = {0};
	struct error error;
	if (!session_parse_targets(&settings->drop, NULL, false, &dropping.targets, &error))
		return session_misuse(session, "%s", error.message);

	bool decodes = settings->grouping >= SIZE_BY_KERNEL || dropping.targets.count;
	session_scan(session, decodes ? WITH_PAYLOADS : HEADERS_ONLY, &inventory);
	measure(session, settings, &inventory, &sizes);
	if (dropping.targets.count)
		try_dropping(session, &inventory, &dropping);

	if (session_wants_json(session)) {
		write_sizes(&session->out, &inventory, &sizes, &dropping);
	} else if (inventory_has_device_code(&inventory)) {
		print_sizes(&session->out, &sizes, settings->grouping);
		if (dropping.saved.stored_bytes && !inventory_has_errors(&inventory))
			print_dropping(&session->out, &dropping, &sizes);
	}
	session_selects_nothing(session, &inventory);
	return session_conclude(session, &inventory, STATUS_YES);
}

#define AT(field) offsetof(struct settings, field)

const struct command size_command = {
	.name = "size",
	.summary = "where the bytes go, and what dropping a target would save",
	.usage = "[OPTION]... PATH...",
	.description =
		"The rows add up to the size of the files that hold device code, unpacked. An\n"
		"entry is compressed as a whole, so a kernel's stored bytes are its share.",
	.examples =
		(const struct example[]){
			{"fatscope size --by template libtorch_cuda.so",
			 "which templates cost the most?"},
			{"fatscope size --drop sm_50,sm_60 torch.whl",
			 "what would that save, and which GPUs would it lose?"},
			{0},
		},
	.options =
		(const struct option[]){
			{"by", 0, OPTION_CHOICE, AT(grouping), "target|file|kind|kernel|template",
			 "a template is all its instantiations together", NULL},
			{"top", 0, OPTION_NUMBER, AT(top), "N",
			 "sum up all but N rows (20 kernels or templates)", NULL},
			{"all", 0, OPTION_FLAG, AT(all), NULL, "show every kernel or template",
			 NULL},
			{"drop", 0, OPTION_LIST, AT(drop), "LIST",
			 "show the effect of leaving these targets out", NULL},
			{0},
		},
	.settings_size = sizeof(struct settings),
	.takes = TAKES_OUTPUT | TAKES_INPUT | TAKES_FILTER | TAKES_ROLES | TAKES_NAMES,
	.run = run,
};
