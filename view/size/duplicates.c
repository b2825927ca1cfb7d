// Kernels and files that are shipped more than once.
#include "view/out/table.h"
#include "view/out/units.h"
#include "view/size/size.h"
#include "view/words/few.h"
#include "view/words/reasons.h"

static const char *source_of(const struct kernel_copy *copy)
{
	const struct name *source = kernels_of(copy->file, copy->entry)->source;
	return source ? source->text : NULL;
}

// "libfoo.so: a.cu, b.cu, container 7 and 2 more".
static void describe_places(const struct model *model, const struct duplicate *duplicate,
			    struct buffer *into)
{
	const struct node *node = duplicate->items->file->node;
	into->size = 0;
	if (model->files.count > 1)
		buffer_printf(into, "%s: ",
			      node->in_static_library ? node->parent->name
						      : short_path(model, duplicate->items->file));
	AUTO_FEW places = {0};
	vector_each (copy, duplicate) {
		AUTO_FREE char *container =
			string_printf("container %u", copy->entry->container + 1);
		const char *source =
			node->in_static_library ? copy->file->node->name : source_of(copy);
		few_add(&places, source ? source : container ? container : "");
	}
	buffer_add(into, few_finish(&places));
}

static void start_table(const struct size_view *view, struct table *table)
{
	if (view->sizes->is_packed)
		table_columns(table, RIGHT, "  PACKED");
	table_columns(table, RIGHT, "  STORED", "COPIES");
}

static void add_waste(const struct size_view *view, struct table *table, struct cost wasted,
		      size_t copies)
{
	if (view->sizes->is_packed)
		table_text(table, PLAIN, as_size(wasted.packed).text);
	table_text(table, PLAIN, as_size(wasted.stored).text);
	table_text(table, PLAIN, as_count(copies).text);
}

static void print_heading(const struct size_view *view, struct phrase subject, struct cost wasted)
{
	const struct sizes *sizes = view->sizes;
	uint64_t shipped = cost_shipped(wasted, sizes->is_packed);
	print_line(&view->screen->out, BOLD, "Extra copies of %s take about %s%s (%s).",
		   subject.text, as_size(shipped).text, sizes->is_packed ? " of the package" : "",
		   as_share(shipped, cost_shipped(sizes->total, sizes->is_packed)).text);
}

static size_t count_shown(const struct size_view *view, size_t count)
{
	return view->top ? MIN(count, view->top) : count;
}

static void add_kernel(const struct size_view *view, struct table *table,
		       const struct duplicated_kernel *kernel)
{
	const struct duplicate *most = &view->duplicates->all.items[kernel->widest];
	AUTO_BUFFER places = {0};
	describe_places(view->model, most, &places);
	add_waste(view, table, kernel->wasted, most->count);
	table_text(table, PLAIN,
		   kernel->targets > 1 ? as_many(kernel->targets, "target").text
				       : target_name(most->items->entry->target).text);
	table_text(table, DIM, buffer_text(&places));
	table_text(table, PLAIN,
		   name_to_fit(view->request->demangler, kernel->name, table_room(table)));
}

static void print_kernels(const struct size_view *view)
{
	const struct duplicates *duplicates = view->duplicates;
	struct output *out = &view->screen->out;
	print_heading(view, as_many(duplicates->kernels.count, "kernel"),
		      duplicates->wasted_by_kernels);
	struct table table = table_start(out, 2);
	start_table(view, &table);
	table_columns(&table, LEFT, "FOR", "WHERE", "KERNEL");
	table.last_is_below = out->format == FORMAT_TEXT;
	for (size_t i = 0; i < count_shown(view, duplicates->kernels.count); i++)
		add_kernel(view, &table, &duplicates->kernels.items[i]);
	table_finish(&table);
	print_rest(&view->screen->out, duplicates->kernels.count,
		   count_shown(view, duplicates->kernels.count), "row", "--all");
	print_line(out, PLAIN,
		   "Each source file that launches a kernel from a header compiles it again. "
		   "Launch it from one.");
}

static void print_files(const struct size_view *view)
{
	const struct duplicates *duplicates = view->duplicates;
	print_heading(view, as_many(duplicates->files.count, "file"), duplicates->wasted_by_files);
	struct table table = table_start(&view->screen->out, 2);
	start_table(view, &table);
	table_columns(&table, LEFT, "FILES OF ONE SIZE, WITH THE SAME DEVICE CODE");
	for (size_t i = 0; i < count_shown(view, duplicates->files.count); i++) {
		const struct identical_files *set = &duplicates->files.items[i];
		AUTO_FEW paths = {0};
		vector_each (file, &set->files)
			few_add(&paths, short_path(view->model, *file));
		add_waste(view, &table, set->wasted, set->files.count);
		table_text(&table, PLAIN, few_finish(&paths));
	}
	table_finish(&table);
	print_rest(&view->screen->out, duplicates->files.count,
		   count_shown(view, duplicates->files.count), "row", "--all");
}

void print_duplicates(const struct size_view *view)
{
	const struct duplicates *duplicates = view->duplicates;
	struct output *out = &view->screen->out;
	if (duplicates->files.count)
		print_files(view);
	if (duplicates->files.count && duplicates->kernels.count)
		print_blank_line(out);
	if (duplicates->kernels.count)
		print_kernels(view);
	if (!model_is_complete(view->model))
		print_line(out, BAD, "Incomplete: part of the input was not read or understood.");
	else if (!duplicates->kernels.count && !duplicates->files.count)
		print_line(out, GOOD, "%s",
			   selection_is_everything(view->request->selection)
				   ? "No kernel and no file is there twice."
				   : "No kernel is there twice. Files are compared only without "
				     "--arch and --kind.");
}

static void write_waste(const struct size_view *view, struct json *json, struct cost wasted)
{
	json_number(json, "wasted_bytes", wasted.stored);
	json_optional(json, "wasted_packed_bytes", view->sizes->is_packed, wasted.packed);
}

static void write_duplicate(const struct size_view *view, struct json *json, const char *name,
			    const struct duplicate *duplicate)
{
	json_row(json, NULL);
	json_string(json, "name", name);
	json_string(json, "target", target_name(duplicate->items->entry->target).text);
	json_number(json, "copies", duplicate->count);
	write_waste(view, json, duplicate->wasted);
	json_number(json, "wasted_decoded_bytes", duplicate->wasted.decoded);
	json_each (json, "places", copy, duplicate) {
		json_row(json, NULL);
		json_string(json, "path", copy->file->node->path);
		json_number(json, "container", copy->entry->container + 1ULL);
		json_string(json, "source", source_of(copy));
		json_close(json);
	}
	json_close(json);
}

void write_duplicates(const struct size_view *view, struct json *json)
{
	const struct duplicates *duplicates = view->duplicates;
	json_array(json, "duplicates");
	for (size_t i = 0; i < count_shown(view, duplicates->kernels.count); i++) {
		const struct duplicated_kernel *kernel = &duplicates->kernels.items[i];
		for (size_t k = 0; k < kernel->count; k++)
			write_duplicate(view, json, kernel->name,
					&duplicates->all.items[kernel->first + k]);
	}
	json_close(json);
	json_array(json, "identical_files");
	for (size_t i = 0; i < count_shown(view, duplicates->files.count); i++) {
		const struct identical_files *set = &duplicates->files.items[i];
		json_row(json, NULL);
		json_number(json, "copies", set->files.count);
		write_waste(view, json, set->wasted);
		json_each (json, "paths", file, &set->files)
			json_string(json, NULL, (*file)->node->path);
		json_close(json);
	}
	json_close(json);
}
