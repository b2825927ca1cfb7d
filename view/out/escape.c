#include "view/out/escape.h"

#include "base/terminal.h"
#include "base/text.h"

// Printable ASCII, other than two characters. Most text is one such run.
static size_t plain_run(struct bytes text, char stop, char other_stop)
{
	const uint64_t ones = 0x0101010101010101;
	size_t length = 0;
	for (; text.size - length >= 8; length += 8) {
		uint64_t word = bytes_u64(text, length);
		uint64_t suspect = word | (word + ones) | (word - ones * ' ') |
				   ((word ^ (ones * (uint8_t)stop)) - ones) |
				   ((word ^ (ones * (uint8_t)other_stop)) - ones);
		if (suspect & ones * 0x80)
			break;
	}
	while (length < text.size && text.data[length] >= ' ' && text.data[length] < 0x7f &&
	       text.data[length] != (uint8_t)stop && text.data[length] != (uint8_t)other_stop)
		length++;
	return length;
}

static bool is_harmless(uint32_t c)
{
	bool steers = c == 0x61c || (c >= 0x200b && c <= 0x200f) || (c >= 0x2028 && c <= 0x202e) ||
		      (c >= 0x2060 && c <= 0x206f) || c == 0xfeff;
	return c >= 0xa0 && !steers;
}

static size_t escape_text(struct bytes text, bool unicode, bool keep_lines, struct buffer *into)
{
	size_t columns = 0;
	while (text.size) {
		uint32_t c = 0;
		size_t length = plain_run(text, '\0', '\0');
		if (length || (keep_lines && (text.data[0] == '\n' || text.data[0] == '\t'))) {
			length = MAX(length, 1);
			columns += length;
		} else if (unicode && (length = utf8_decode(text, &c)) && is_harmless(c)) {
			columns += terminal_character_width(c);
		} else {
			buffer_printf(into, "\\x%02x", text.data[0]);
			columns += 4;
			text = bytes_from(text, 1);
			continue;
		}
		buffer_append(into, bytes_slice(text, 0, length));
		text = bytes_from(text, length);
	}
	return columns;
}

size_t escape_for_terminal(struct bytes text, bool unicode, struct buffer *into)
{
	return escape_text(text, unicode, false, into);
}

void escape_lines_for_terminal(struct bytes text, bool unicode, struct buffer *into)
{
	escape_text(text, unicode, true, into);
}

static bool is_alphanumeric(int c)
{
	return is_letter(c) || is_digit(c);
}

static bool is_markup(struct bytes text, size_t at)
{
	uint8_t c = text.data[at];
	uint8_t before = at ? text.data[at - 1] : 0;
	uint8_t after = bytes_u8(text, at + 1);
	if (c == '_') // within a word, as in sm_80, it means nothing
		return !is_alphanumeric(before) || !is_alphanumeric(after);
	if (c == ':') // of a bare URL
		return after == '/';
	if (c == '.')
		return (is_digit(before) && after == ' ') ||
		       (before == 'w' && is_alphanumeric(after));
	if (c == '-' || c == '+' || c == '=')
		return !at && !is_alphanumeric(after) && after;
	return strchr("\\`*[]<>|~&#!@$", c);
}

size_t escape_for_markdown(struct bytes text, struct buffer *into)
{
	AUTO_BUFFER printable = {0};
	size_t columns = escape_for_terminal(text, true, &printable);
	for (size_t at = 0; at < printable.size; at++) {
		if (is_markup(buffer_view(&printable), at)) {
			buffer_add_char(into, '\\');
			columns++;
		}
		buffer_add_char(into, (char)printable.data[at]);
	}
	return columns;
}

void escape_for_json(struct bytes text, struct buffer *into)
{
	buffer_add_char(into, '"');
	while (text.size) {
		uint32_t c = 0;
		size_t length = plain_run(text, '"', '\\');
		if (length || ((length = utf8_decode(text, &c)) && is_harmless(c)))
			buffer_append(into, bytes_slice(text, 0, length));
		else if (c == '"' || c == '\\' || c == '\n')
			buffer_printf(into, "\\%c", c == '\n' ? 'n' : (char)c);
		else
			buffer_printf(into, "\\u%04x", length ? c : 0xfffd);
		text = bytes_from(text, MAX(length, 1));
	}
	buffer_add_char(into, '"');
}

// No quoting holds in both of Windows' shells, so there the few characters that would act are left
// out.
void escape_for_shell(struct bytes word, struct buffer *into)
{
	bool is_plain = word.size;
	for (size_t i = 0; i < word.size; i++)
		is_plain &= is_letter(word.data[i]) || is_digit(word.data[i]) ||
			    (word.data[i] && strchr("+-./:=_", word.data[i]));
	const char *quote = is_plain ? "" : SYSTEM_IS_WINDOWS ? "\"" : "'";
	buffer_add(into, quote);
	for (size_t i = 0; i < word.size; i++)
		if (!SYSTEM_IS_WINDOWS && word.data[i] == '\'')
			buffer_add(into, "'\\''");
		else if (!SYSTEM_IS_WINDOWS || !strchr("\"$`%", word.data[i]))
			buffer_add_char(into, (char)word.data[i]);
	buffer_add(into, quote);
}
