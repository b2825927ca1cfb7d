#include "view/out/table.h"

#include "view/out/writer.h"
#define STRETCH_BYTES MIB

struct table table_start(struct output *out, unsigned indent)
{
	return (struct table){.out = out, .indent = indent};
}

static void print_rows(struct table *table)
{
	size_t count = table->columns.count;
	for (size_t at = 0; count && at + count <= table->cells.count; at += count) {
		bool is_titles = !table->started;
		table->out->writer->table_row(table, &table->cells.items[at], is_titles);
		table->started = true;
	}
	table->cells.count = table->text.size = 0;
}

static void add_cell(struct table *table, enum style style, struct bytes text)
{
	if (!table->columns.count || memory_ran_out())
		return;
	struct column *column = &table->columns.items[table->cells.count % table->columns.count];
	size_t width = table->out->writer->escape(table->out, text, &table->text);
	column->width = MAX(column->width, width);
	vector_add(&table->cells, (struct cell){table->text.size, width, style});
	if (table->text.size > STRETCH_BYTES && table->cells.count % table->columns.count == 0)
		print_rows(table);
}

void table_add_columns(struct table *table, enum alignment alignment, const char *const titles[])
{
	words_each (title, titles)
		if (vector_add(&table->columns, (struct column){alignment, 0}))
			add_cell(table, DIM, bytes_of(*title));
}

void table_text(struct table *table, enum style style, const char *text)
{
	add_cell(table, style, bytes_of(text));
}

void table_cell(struct table *table, enum style style, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	table->scratch.size = 0;
	buffer_vprintf(&table->scratch, format, arguments);
	va_end(arguments);
	add_cell(table, style, buffer_view(&table->scratch));
}

void table_want_room(struct table *table, size_t room)
{
	table->last_is_below |= table->columns.count > 1 && table_room(table) < room;
}

size_t table_room(const struct table *table)
{
	size_t used = table->indent + (table->last_is_below ? SPACING : 0);
	for (size_t i = 0; !table->last_is_below && i + 1 < table->columns.count; i++)
		used += table->columns.items[i].width + SPACING;
	size_t columns = table->out->columns;
	return columns ? columns - MIN(columns, used) : SIZE_MAX;
}

void table_finish(struct table *table)
{
	print_rows(table);
	if (table->started && !table->out->in_labelled)
		output_raw(table->out, bytes_of(table->out->writer->block_end));
	free(table->columns.items);
	free(table->cells.items);
	buffer_release(&table->text);
	buffer_release(&table->scratch);
	*table = table_start(table->out, table->indent);
}
