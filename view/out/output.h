// Standard output and standard error. Everything that is printed here is escaped, the format too,
// so no caller can let a file's text through by accident.
#pragma once

#include <stdio.h>

#include "base/buffer.h"
#include "view/out/progress_bar.h"

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_MARKDOWN };
enum color_choice { COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER };
enum style { PLAIN, BOLD, DIM, GOOD, DOUBTFUL, BAD, ACCENT };

struct output {
	FILE *stream; // without one, everything stays in `pending`
	enum format format;
	const struct writer *writer;
	bool color, unicode;
	unsigned columns;	  // 0 unless the stream is a terminal
	struct progress_bar *bar; // taken down before anything is written over it
	struct buffer pending, scratch;
	bool in_line, in_labelled;
	bool has_json;
	struct error failure; // the command's first, which JSON repeats
	int write_error;      // errno of the first failure
};

void output_open(struct output *out, FILE *stream, enum format format, enum color_choice color,
		 struct progress_bar *bar);
// Once memory has run out, results may be wrong, so standard output gets nothing more.
void output_flush(struct output *out);
void output_release(struct output *out);

PRINTF(3, 4) void print(struct output *out, enum style style, const char *format, ...);
PRINTF(3, 4) void print_line(struct output *out, enum style style, const char *format, ...);
void print_end(struct output *out);
void print_blank_line(struct output *out);

// An indented paragraph after a label. On a terminal it is wrapped under its first word.
void print_labelled(struct output *out, const char *label, const char *text);
PRINTF(3, 4)
void print_labelled_format(struct output *out, const char *label, const char *format, ...);
// The same for a command to paste, which is never wrapped.
void print_command(struct output *out, const char *label, const char *command);

// Text of many lines, such as PTX. In Markdown it becomes a code block.
void print_verbatim(struct output *out, struct bytes text);

// Bytes that are already escaped, or that must reach a pipe unchanged.
void output_raw(struct output *out, struct bytes bytes);

// Bars are drawn for people only: on a terminal, or with --color always.
bool output_draws_bars(const struct output *out);
