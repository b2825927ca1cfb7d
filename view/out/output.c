#include "view/out/output.h"

#include "base/terminal.h"
#include "base/text.h"
#include "view/out/escape.h"
#include "view/out/writer.h"

#define FLUSH_BYTES (64 * KIB)
#define WIDEST_PARAGRAPH 100
#define LABEL_WIDTH 9

static bool wants_color(FILE *stream, enum color_choice choice)
{
	const char *refusal = getenv("NO_COLOR");
	if (choice != COLOR_AUTO)
		return choice == COLOR_ALWAYS;
	return terminal_takes_escapes(stream) && !(refusal && *refusal);
}

void output_open(struct output *out, FILE *stream, enum format format, enum color_choice color,
		 struct progress_bar *bar)
{
	output_release(out);
	*out = (struct output){.stream = stream,
			       .format = format,
			       .writer =
				       format == FORMAT_MARKDOWN ? &markdown_writer : &text_writer,
			       .color = format == FORMAT_TEXT && wants_color(stream, color),
			       .unicode = terminal_takes_utf8(),
			       .columns = format == FORMAT_TEXT ? terminal_columns(stream) : 0,
			       .bar = terminal_is(stream) ? bar : NULL};
}

static void write_now(struct output *out, struct bytes bytes)
{
	if (!bytes.size || out->write_error || memory_ran_out())
		return;
	if (out->bar)
		progress_bar_stop(out->bar);
	out->write_error = stream_write(out->stream, bytes);
}

void output_flush(struct output *out)
{
	write_now(out, buffer_view(&out->pending));
	out->pending.size = 0;
}

void output_release(struct output *out)
{
	buffer_release(&out->pending);
	buffer_release(&out->scratch);
}

void output_raw(struct output *out, struct bytes bytes)
{
	if (out->stream && out->pending.size + bytes.size > FLUSH_BYTES)
		output_flush(out);
	if (out->stream && bytes.size > FLUSH_BYTES)
		write_now(out, bytes);
	else
		buffer_append(&out->pending, bytes);
}

PRINTF(3, 0)
static void print_list(struct output *out, enum style style, const char *format, va_list arguments)
{
	out->scratch.size = 0;
	buffer_vprintf(&out->scratch, format, arguments);
	out->writer->span(out, style, buffer_view(&out->scratch));
}

void print(struct output *out, enum style style, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	print_list(out, style, format, arguments);
	va_end(arguments);
}

void print_line(struct output *out, enum style style, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	print_list(out, style, format, arguments);
	va_end(arguments);
	print_end(out);
}

void print_end(struct output *out)
{
	output_raw(out, bytes_of(out->writer->line_end));
	out->in_line = false;
}

void print_blank_line(struct output *out)
{
	output_raw(out, bytes_of(out->writer->blank_line));
}

void print_labelled(struct output *out, const char *label, const char *text)
{
	enum { MARGIN = 2, NARROWEST = 30 };
	if (*label && out->writer->labelled) {
		out->writer->labelled(out, label, text);
		return;
	}
	int width = *label ? (int)MAX(strlen(label) + 1, LABEL_WIDTH) : 0;
	size_t indent = MARGIN + (size_t)width;
	size_t line = MIN(out->columns, WIDEST_PARAGRAPH);
	size_t room = out->columns ? MAX(line - MIN(line, indent), NARROWEST) : SIZE_MAX;
	print(out, DIM, "  %-*s", width, label);

	size_t used = 0;
	for (struct bytes rest = bytes_of(text); rest.size;) {
		struct bytes word = bytes_split(&rest, ' ');
		if (used && used + 1 + word.size > room) {
			print_end(out);
			print(out, PLAIN, "%*s", (int)indent, "");
			used = 0;
		}
		print(out, PLAIN, "%s%.*s", used ? " " : "", (int)word.size, word.data);
		used += word.size + (used > 0);
	}
	print_end(out);
}

void print_command(struct output *out, const char *label, const char *command)
{
	if (out->writer->labelled) {
		out->writer->labelled(out, label, command);
		return;
	}
	print(out, DIM, "  %-*s", LABEL_WIDTH, label);
	print_line(out, BOLD, "%s", command);
}

void print_labelled_format(struct output *out, const char *label, const char *format, ...)
{
	AUTO_BUFFER text = {0};
	va_list arguments;
	va_start(arguments, format);
	buffer_vprintf(&text, format, arguments);
	va_end(arguments);
	print_labelled(out, label, buffer_text(&text));
}

void print_verbatim(struct output *out, struct bytes text)
{
	out->writer->span(out, PLAIN, LITERAL("")); // ends a table of labels
	while (text.size) {
		struct bytes line = bytes_split(&text, '\n');
		if (line.size && line.data[line.size - 1] == '\r')
			line.size--;
		out->scratch.size = 0;
		buffer_add(&out->scratch, out->writer->verbatim_indent);
		escape_lines_for_terminal(line, out->unicode, &out->scratch);
		buffer_add_char(&out->scratch, '\n');
		output_raw(out, buffer_view(&out->scratch));
	}
	output_raw(out, bytes_of(out->writer->block_end));
}

bool output_draws_bars(const struct output *out)
{
	return out->columns || out->color;
}
