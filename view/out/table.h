// Aligned tables, as text or Markdown. Cells are added row by row. A very long table is printed
// in stretches, so that its memory stays bounded; a column may then widen on the way.
#pragma once

#include "base/text.h"
#include "view/out/output.h"

#define SPACING 2 // between the columns of text

enum alignment { LEFT, RIGHT };

struct column {
	enum alignment alignment;
	size_t width;
};

struct cell {
	size_t end; // in the table's text
	size_t width;
	enum style style;
};

struct table {
	struct output *out;
	unsigned indent;
	bool started, last_is_below;
	VECTOR(struct column) columns;
	VECTOR(struct cell) cells;
	struct buffer text, scratch;
};

static inline struct bytes cell_text(const struct table *table, const struct cell *cell)
{
	size_t start = cell == table->cells.items ? 0 : cell[-1].end;
	return bytes_slice(buffer_view(&table->text), start, cell->end - start);
}

// Prints what is left when it goes out of scope.
#define AUTO_TABLE AUTO(table_finish) struct table

struct table table_start(struct output *out, unsigned indent);
// Add all columns before the first cell. If every title is empty, text has no row of titles.
#define table_columns(table, alignment, ...) table_add_columns(table, alignment, WORDS(__VA_ARGS__))
void table_add_columns(struct table *table, enum alignment alignment, const char *const titles[]);
void table_text(struct table *table, enum style style, const char *text);
PRINTF(3, 4) void table_cell(struct table *table, enum style style, const char *format, ...);
// Gives the last column a line of its own, without a title, on a terminal that has less room for
// it.
void table_want_room(struct table *table, size_t room);
// The columns that a terminal has left for the last column; SIZE_MAX elsewhere.
size_t table_room(const struct table *table);
// Leaves the table empty, so it may be called twice.
void table_finish(struct table *table);
