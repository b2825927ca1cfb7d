#include "view/table.h"

#define SPACING 2
#define STRETCH_BYTES MIB

struct table table_start(struct output *out, unsigned indent)
{
	return (struct table){.out = out, .indent = indent};
}

static void pad(struct output *out, size_t count)
{
	struct bytes spaces = LITERAL("                                ");
	for (; count; count -= MIN(count, spaces.size))
		output_raw(out, bytes_slice(spaces, 0, count));
}

static struct bytes cell_text(const struct table *table, const struct cell *cell)
{
	size_t start = cell == table->cells.items ? 0 : cell[-1].end;
	return bytes_slice(buffer_view(&table->text), start, cell->end - start);
}

// Spaces are owed, and paid only before more text, so that no line ends in them.
static void print_text_row(const struct table *table, const struct cell *cell, bool is_titles)
{
	bool may_vanish = is_titles;
	size_t owed = table->indent;
	vector_each (column, &table->columns) {
		if (table->last_is_below && column == vector_last(&table->columns)) {
			if (is_titles)
				break;
			output_raw(table->out, LITERAL("\n"));
			owed = table->indent + SPACING;
		}
		size_t slack = column->width - cell->width;
		struct bytes text = cell_text(table, cell);
		owed += column->alignment == RIGHT ? slack : 0;
		if (text.size) {
			pad(table->out, owed);
			output_styled(table->out, cell->style, text);
			owed = 0;
			may_vanish = false;
		}
		owed += (column->alignment == LEFT ? slack : 0) + (column->width ? SPACING : 0);
		cell++;
	}
	if (!may_vanish)
		output_raw(table->out, LITERAL("\n"));
}

static void print_markdown_row(const struct table *table, const struct cell *cell, bool is_titles)
{
	for (size_t i = 0; i < table->columns.count; i++) {
		output_raw(table->out, LITERAL("| "));
		output_raw(table->out, cell_text(table, cell + i));
		output_raw(table->out, LITERAL(" "));
	}
	output_raw(table->out, LITERAL("|\n"));
	if (!is_titles)
		return;
	vector_each (column, &table->columns)
		output_raw(table->out, bytes_of(column->alignment == RIGHT ? "|--:" : "|---"));
	output_raw(table->out, LITERAL("|\n"));
}

static void print_rows(struct table *table)
{
	size_t count = table->columns.count;
	for (size_t at = 0; count && at + count <= table->cells.count; at += count) {
		bool is_titles = !table->started;
		if (table->out->format == FORMAT_MARKDOWN)
			print_markdown_row(table, &table->cells.items[at], is_titles);
		else
			print_text_row(table, &table->cells.items[at], is_titles);
		table->started = true;
	}
	table->cells.count = table->text.size = 0;
}

static void add_cell(struct table *table, enum style style, struct bytes text)
{
	if (!table->columns.count || memory_ran_out())
		return;
	struct column *column = &table->columns.items[table->cells.count % table->columns.count];
	size_t width = output_escape(table->out, text, &table->text);
	column->width = MAX(column->width, width);
	vector_add(&table->cells, (struct cell){table->text.size, width, style});
	if (table->text.size > STRETCH_BYTES && table->cells.count % table->columns.count == 0)
		print_rows(table);
}

void table_column(struct table *table, const char *title, enum alignment alignment)
{
	if (vector_add(&table->columns, (struct column){alignment, 0}))
		add_cell(table, DIM, bytes_of(title));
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
	if (table->started && table->out->format == FORMAT_MARKDOWN)
		output_raw(table->out, LITERAL("\n"));
	free(table->columns.items);
	free(table->cells.items);
	buffer_release(&table->text);
	buffer_release(&table->scratch);
	*table = table_start(table->out, table->indent);
}
