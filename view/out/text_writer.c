// Plain text, in colour where that is wanted.
#include "view/out/escape.h"
#include "view/out/writer.h"

static size_t escape(const struct output *out, struct bytes text, struct buffer *into)
{
	return escape_for_terminal(text, out->unicode, into);
}

static void write_styled(struct output *out, enum style style, struct bytes escaped)
{
	static const char *const codes[] = {
		[BOLD] = "\033[1m",	 [DIM] = "\033[2m",    [GOOD] = "\033[32m",
		[DOUBTFUL] = "\033[33m", [BAD] = "\033[1;31m", [ACCENT] = "\033[36m"};
	bool colored = out->color && style != PLAIN && escaped.size;
	if (colored)
		output_raw(out, bytes_of(codes[style]));
	output_raw(out, escaped);
	if (colored)
		output_raw(out, LITERAL("\033[0m"));
}

static void write_span(struct output *out, enum style style, struct bytes text)
{
	AUTO_BUFFER escaped = {0};
	escape(out, text, &escaped);
	write_styled(out, style, buffer_view(&escaped));
}

static void pad(struct output *out, size_t count)
{
	struct bytes spaces = LITERAL("                                ");
	for (; count; count -= MIN(count, spaces.size))
		output_raw(out, bytes_slice(spaces, 0, count));
}

// Spaces are owed, and paid only before more text, so that no line ends in them.
static void write_row(const struct table *table, const struct cell *cell, bool is_titles)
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
			write_styled(table->out, cell->style, text);
			owed = 0;
			may_vanish = false;
		}
		owed += (column->alignment == LEFT ? slack : 0) + (column->width ? SPACING : 0);
		cell++;
	}
	if (!may_vanish)
		output_raw(table->out, LITERAL("\n"));
}

const struct writer text_writer = {.escape = escape,
				   .span = write_span,
				   .table_row = write_row,
				   .line_end = "\n",
				   .blank_line = "\n",
				   .verbatim_indent = "",
				   .block_end = ""};
