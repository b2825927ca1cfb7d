#include "view/report/report.h"

#include "base/system.h"
#include "view/size/size.h"

EMBED_TEXT(report_markup, "view/report/page.html");
EMBED_TEXT(report_style, "view/report/page.css");
EMBED_TEXT(report_common, "view/report/common.js");
EMBED_TEXT(report_verdicts, "view/report/verdicts.js");
EMBED_TEXT(report_targets, "view/report/targets.js");
EMBED_TEXT(report_tree, "view/report/tree.js");
EMBED_TEXT(report_treemap, "view/report/treemap.js");
EMBED_TEXT(report_changes, "view/report/changes.js");
EMBED_TEXT(report_page, "view/report/page.js");

bool report_has_mark(struct bytes head)
{
	return bytes_find(head, LITERAL("<meta name=\"generator\" content=\"fatscope\">")) !=
	       NOT_FOUND;
}

static void write_data(const struct report *report, struct output *out)
{
	const struct model *model = *vector_last(report->models);
	struct json json = json_start(out);
	json_string(&json, "version", FATSCOPE_VERSION);
	json_short_array(&json, "paths");
	vector_each (operand, &model->operands)
		json_string(&json, NULL, operand->node->path);
	json_close(&json);
	report_write_verdicts(report, &json);
	report_write_sizes(report, &json);
	write_advice(&json, report->advice, report->tree->is_packed);
	if (report->diff)
		report_write_changes(report, &json);
	json_finish_all(&json, report->models);
}

// Within a script element, only "</" and "<!" mean anything to the browser. In JSON they can be
// only in a string. What JSON writes as \u, such as a change of direction, is shown that way.
static void add_data(const struct report *report, struct buffer *page)
{
	AUTO(output_release) struct output out = {0};
	write_data(report, &out);
	struct bytes text = buffer_view(&out.pending);
	for (size_t at = 0; at < text.size; at++) {
		uint8_t next = bytes_u8(text, at + 1);
		if (text.data[at] == '<' && (next == '/' || next == '!'))
			buffer_add(page, "\\u003c");
		else if (text.data[at] == '\\' && next == '\\')
			buffer_append(page, bytes_slice(text, at++, 2));
		else if (text.data[at] == '\\' && next == 'u')
			buffer_add(page, "\\\\");
		else
			buffer_add_char(page, (char)text.data[at]);
	}
}

// Copies the markup up to the placeholder, and takes both off the front.
static void copy_until(struct bytes *markup, const char *placeholder, struct buffer *page)
{
	size_t at = bytes_find(*markup, bytes_of(placeholder));
	buffer_append(page, bytes_slice(*markup, 0, at));
	*markup = bytes_from(*markup, saturating_add(at, strlen(placeholder)));
}

void report_write(const struct report *report, struct buffer *page)
{
	const char *const scripts[] = {report_common,  report_verdicts, report_targets, report_tree,
				       report_treemap, report_changes,	report_page};
	struct bytes markup = bytes_of(report_markup);
	copy_until(&markup, "/* style */", page);
	buffer_add(page, report_style);
	copy_until(&markup, "\"data\"", page);
	add_data(report, page);
	copy_until(&markup, "/* scripts */", page);
	array_each (script, scripts)
		buffer_add(page, *script);
	buffer_append(page, markup);
}
