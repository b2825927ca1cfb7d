#include "view/kernels.h"

#include "fatbin/cubin.h"
#include "view/out/json.h"
#include "view/out/table.h"
#include "view/out/units.h"
#include "view/words/problems.h"
#include "view/words/words.h"

// Cut shorter than this, the instantiations of a template all look the same.
#define TELLING_NAME_WIDTH 32

static const char *const limits[] = {[LIMIT_THREADS] = "threads",
				     [LIMIT_REGISTERS] = "registers",
				     [LIMIT_SHARED] = "shared",
				     [LIMIT_BLOCKS] = "blocks",
				     [LIMIT_LAUNCH_BOUNDS] = "bounds"};

static bool shows_occupancy(const struct kernels_view *view)
{
	return view->request->platform.sm && !view->request->names_only;
}

// Beside the occupancy there is room for them only if the rows go by them.
static bool shows_sizes(const struct kernels_view *view)
{
	const struct kernel_request *request = view->request;
	return !request->names_only &&
	       (!request->platform.sm || request->order == BY_CODE ||
		request->order == BY_CONSTANT || (request->top && request->order == BY_FILE));
}

static void start_table(const struct kernels_view *view, struct table *table)
{
	// Wide enough for any real value, so that the room for names is known from the start.
	static const char *const titles[] = {"REGS", " SHARED", "  STACK", "SPILLS"};
	if (!view->request->names_only) {
		table_columns(table, LEFT,
			      view->request->missing.count ? "FOUND IN   " : "TARGET     ");
		array_each (title, titles)
			table_columns(table, RIGHT, *title);
	}
	if (shows_sizes(view))
		table_columns(table, RIGHT, " CONST", "     CODE");
	if (shows_occupancy(view)) {
		table_columns(table, RIGHT, "BLOCK", "     THREADS");
		table_columns(table, LEFT, "LIMIT    ");
	}
	table_columns(table, LEFT, view->request->names_only ? "" : "KERNEL");
	table_want_room(table, TELLING_NAME_WIDTH - (shows_occupancy(view) ? 12 : 0));
}

static void add_number(struct table *table, bool known, uint32_t number)
{
	table_text(table, known && number ? PLAIN : DIM, known ? as_count(number).text : "-");
}

static void add_occupancy(struct table *table, struct occupancy occupancy)
{
	add_number(table, occupancy.block, occupancy.block);
	if (occupancy.block)
		table_cell(table, occupancy.threads ? PLAIN : BAD, "%s (%u%%)",
			   as_count(occupancy.threads).text,
			   occupancy.threads * 100 / occupancy.most_threads);
	else
		table_text(table, DIM, "-");
	table_text(table, occupancy.limit ? PLAIN : DIM,
		   occupancy.block ? limits[occupancy.limit] : "-");
}

// Names alone, in a pipe, are for programs.
static bool shows_whole_names(const struct kernels_view *view, const struct table *table)
{
	return view->request->names_only && table_room(table) == SIZE_MAX &&
	       view->screen->out.format == FORMAT_TEXT;
}

// Shortening costs as much as demangling, so all threads do it when most names will be shown.
static void prepare_names(const struct kernels_view *view, const struct table *table)
{
	if (!view->mangled && !shows_whole_names(view, table) &&
	    view->list->rows.count > view->model->kernel_names.all.count / 2)
		demangler_prepare_to_fit(view->request->demangler, view->model, table_room(table));
}

static void add_row(const struct kernels_view *view, struct table *table,
		    const struct kernel_row *row)
{
	const struct kernel *kernel = row->kernel;
	bool is_cubin = row->entry->target.kind == KIND_CUBIN;
	if (!view->request->names_only) {
		table_text(table, is_cubin ? PLAIN : ACCENT, target_name(row->entry->target).text);
		add_number(table, is_cubin, kernel->registers);
		add_number(table, is_cubin, kernel->shared_bytes);
		if (kernel->stack_bytes == STACK_UNKNOWN)
			table_text(table, DOUBTFUL, "unknown");
		else
			add_number(table, is_cubin, kernel->stack_bytes);
		if (is_cubin && kernel->marks.spills == SPILLS_UNKNOWN)
			table_text(table, DIM, "?");
		else
			add_number(table, is_cubin, kernel->marks.spills);
	}
	if (shows_sizes(view)) {
		add_number(table, is_cubin, kernel->constant_bytes);
		add_number(table, true, kernel->code_bytes);
	}
	if (shows_occupancy(view))
		add_occupancy(table, row->occupancy);
	struct demangler *demangler = view->request->demangler;
	bool is_whole = shows_whole_names(view, table);
	table_text(table, PLAIN,
		   view->mangled ? kernel->name->text
		   : is_whole	 ? demangled(demangler, kernel->name)
				 : demangled_to_fit(demangler, kernel->name, table_room(table)));
}

static void print_rows(const struct kernels_view *view)
{
	struct output *out = &view->screen->out;
	// One file's names come bare, for sort, grep and comm.
	bool bare = view->request->names_only && view->model->files.count == 1;
	AUTO_TABLE table = table_start(out, bare ? 0 : 2);
	vector_each (row, &view->list->rows) {
		if (row == view->list->rows.items || row->file != row[-1].file) {
			table_finish(&table);
			if (row != view->list->rows.items)
				print_blank_line(out);
			if (!bare)
				print_line(out, BOLD, "%s", row->file->node->path);
			start_table(view, &table);
		}
		if (row == view->list->rows.items)
			prepare_names(view, &table);
		add_row(view, &table, row);
	}
}

static void write_occupancy(struct json *json, struct occupancy occupancy)
{
	if (!occupancy.block) {
		json_null(json, "occupancy");
		return;
	}
	json_row(json, "occupancy");
	json_number(json, "block", occupancy.block);
	json_number(json, "threads", occupancy.threads);
	json_number(json, "most_threads", occupancy.most_threads);
	json_string(json, "limit", limits[occupancy.limit]);
	json_close(json);
}

static void write_row(const struct kernels_view *view, struct json *json,
		      const struct kernel_row *row)
{
	const struct kernel *kernel = row->kernel;
	const struct container *container = container_of(row->file, row->entry);
	json_row(json, NULL);
	json_bytes(json, "name", name_bytes(kernel->name));
	json_string(json, "demangled", demangled(view->request->demangler, kernel->name));
	json_string(json, "target", target_name(row->entry->target).text);
	json_number(json, "container", row->entry->container + 1ULL);
	json_string(json, "section", container->section);
	json_bool(json, "loadable", container_is_loadable(container));
	json_resources(json, view->request->names_only ? NULL : kernel, row->entry->target);
	if (shows_occupancy(view))
		write_occupancy(json, row->occupancy);
	json_close(json);
}

static void write_rows(const struct kernels_view *view)
{
	struct json json = json_start(&view->screen->out);
	size_t next = 0;
	json_each (&json, "files", file, &view->model->files) {
		json_file(&json, file);
		json_array(&json, "kernels");
		for (; next < view->list->rows.count && view->list->rows.items[next].file == file;
		     next++)
			write_row(view, &json, &view->list->rows.items[next]);
		json_close(&json);
		json_close(&json);
	}
	json_finish(&json, view->model);
}

static void note_unknown_figures(const struct kernels_view *view)
{
	bool lacks_spills = false;
	bool lacks_occupancy = false;
	vector_each (row, &view->list->rows) {
		lacks_spills |= row->entry->target.kind == KIND_CUBIN &&
				row->kernel->marks.spills == SPILLS_UNKNOWN;
		lacks_occupancy |= !row->kernel->marks.most_threads;
	}
	if (lacks_spills && view->request->order == BY_SPILLS)
		screen_note(view->screen, "some spills are unknown: " SPILLS_ARE_UNKNOWN);
	if (lacks_occupancy && shows_occupancy(view))
		screen_note(view->screen,
			    "occupancy is unknown for PTX, which the driver compiles, "
			    "and for a snapshot from before 0.3.0");
}

void kernels_show(const struct kernels_view *view)
{
	const struct kernel_request *request = view->request;
	const struct kernel_list *list = view->list;
	(screen_wants_json(view->screen) ? write_rows : print_rows)(view);
	note_unknown_figures(view);
	if (list->undecodable)
		screen_note(view->screen,
			    "cannot look into %s: obfuscated, or neither cubin nor PTX",
			    as_many(list->undecodable, "entry").text);
	if (list->cannot_tell)
		screen_note(view->screen, "cannot tell what is missing: part of %s was not read",
			    target_name(request->missing.items[0]).text);
	else if (!list->rows.count && model_has_device_code(view->model) &&
		 !model_has_errors(view->model) &&
		 !note_no_image(view->screen, request->selection, view->model,
				list->chosen ? 0 : request->platform.sm))
		screen_note(view->screen, "no kernel %s",
			    request->missing.count    ? "is missing"
			    : request->patterns.count ? "matches"
						      : "was found");
}
