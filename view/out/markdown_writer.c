// Markdown as GitHub renders it. Each line of text becomes a paragraph.
#include "base/text.h"
#include "view/out/escape.h"
#include "view/out/writer.h"

static size_t escape(const struct output *out UNUSED, struct bytes text, struct buffer *into)
{
	return escape_for_markdown(text, into);
}

// Labelled lines that follow each other make one table.
static void write_labelled(struct output *out, const char *label, const char *text)
{
	AUTO_BUFFER row = {0};
	buffer_add(&row, out->in_labelled ? "| **" : "| | |\n|---|---|\n| **");
	escape_for_markdown(bytes_until(text_trim(bytes_of(label)), ':'), &row);
	buffer_add(&row, "** | ");
	escape_for_markdown(bytes_of(text), &row);
	buffer_add(&row, " |\n");
	output_raw(out, buffer_view(&row));
	out->in_labelled = true;
}

static void end_labelled(struct output *out)
{
	if (out->in_labelled)
		output_raw(out, LITERAL("\n"));
	out->in_labelled = false;
}

// Indentation would make a code block, and emphasis may not touch a space.
static void write_span(struct output *out, enum style style, struct bytes text)
{
	AUTO_BUFFER escaped = {0};
	end_labelled(out);
	while (!out->in_line && bytes_take(&text, " "))
		;
	bool is_strong = (style == BOLD || style == BAD || style == GOOD) && text.size &&
			 text_trim(text).size == text.size;
	buffer_add(&escaped, is_strong ? "**" : "");
	escape_for_markdown(text, &escaped);
	buffer_add(&escaped, is_strong ? "**" : "");
	output_raw(out, buffer_view(&escaped));
	out->in_line |= text.size > 0;
}

static void write_row(const struct table *table, const struct cell *cell, bool is_titles)
{
	// A bare list belongs to the label before it.
	if (table->out->in_labelled && table->columns.count == 1) {
		if (is_titles)
			return;
		output_raw(table->out, LITERAL("| "));
	} else {
		end_labelled(table->out);
	}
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

const struct writer markdown_writer = {.escape = escape,
				       .span = write_span,
				       .table_row = write_row,
				       .labelled = write_labelled,
				       .line_end = "\n\n",
				       .blank_line = "",
				       .verbatim_indent = "    ",
				       .block_end = "\n"};
