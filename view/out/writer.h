// What differs between text and Markdown. Views call view/out/output.h and view/out/table.h, and
// those call the output's writer.
#pragma once

#include "view/out/table.h"

struct writer {
	// Returns the columns that the text takes.
	size_t (*escape)(const struct output *out, struct bytes text, struct buffer *into);
	// A piece of a paragraph, not yet escaped.
	void (*span)(struct output *out, enum style style, struct bytes text);
	void (*table_row)(const struct table *table, const struct cell *cells, bool is_titles);
	// NULL where a label is only the start of a paragraph.
	void (*labelled)(struct output *out, const char *label, const char *text);
	const char *line_end, *blank_line;
	const char *verbatim_indent;
	const char *block_end; // after a table or verbatim text
};

extern const struct writer text_writer, markdown_writer;
