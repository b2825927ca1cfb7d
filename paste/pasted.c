#include "paste/pasted.h"

#include "base/text.h"

#define COLOUR_START "\x1b["
#define NOTHING '\0'

static const struct {
	uint32_t first, last;
	char plain;
} look_alikes[] = {
	{'"', '"', ' '},       {'\'', '\'', ' '},	  {'`', '`', ' '},
	{'\v', '\f', ' '},     {'\r', '\r', '\n'},	  {0x00a0, 0x00a0, ' '},
	{0x00ab, 0x00ab, ' '}, {0x00ad, 0x00ad, NOTHING}, {0x00bb, 0x00bb, ' '},
	{0x00d7, 0x00d7, 'x'}, {0x2000, 0x200a, ' '},	  {0x200b, 0x200f, NOTHING},
	{0x2010, 0x2015, '-'}, {0x2018, 0x201f, ' '},	  {0x2028, 0x2029, '\n'},
	{0x202f, 0x202f, ' '}, {0x2060, 0x2060, NOTHING}, {0x2212, 0x2212, '-'},
	{0x3000, 0x3000, ' '}, {0x3001, 0x3001, ','},	  {0xfeff, 0xfeff, NOTHING},
	{0x276f, 0x276f, '$'}, // the prompt of Starship and Powerlevel10k
};

static bool is_hex_digit(int c)
{
	return is_digit(c) || (to_lower(c) >= 'a' && to_lower(c) <= 'f');
}

static bool take_run(struct bytes *rest, bool (*belongs)(int c))
{
	size_t length = 0;
	while (belongs(bytes_u8(*rest, length)))
		length++;
	*rest = bytes_from(*rest, length);
	return length;
}

static bool take_part(struct bytes *rest, char part)
{
	if (part == '#' || part == '%')
		return take_run(rest, part == '#' ? is_digit : is_hex_digit);
	if (part == ' ') {
		pasted_skip(rest, " \t");
		return true;
	}
	if (to_lower(bytes_u8(*rest, 0)) != part)
		return false;
	*rest = bytes_from(*rest, 1);
	return true;
}

static bool take_parts(struct bytes *rest, struct bytes shape)
{
	struct bytes ahead = *rest;
	for (size_t i = 0; i < shape.size; i++)
		if (!take_part(&ahead, (char)shape.data[i]))
			return false;
	*rest = ahead;
	return true;
}

bool shape_take(struct bytes *rest, const char *shape)
{
	return take_parts(rest, bytes_of(shape));
}

bool shape_starts(struct bytes text, const char *shape)
{
	return shape_take(&text, shape);
}

bool shape_is(struct bytes text, const char *shape)
{
	return shape_take(&text, shape) && !text.size;
}

bool shape_is_any(struct bytes text, const char *shapes)
{
	for (struct bytes others = bytes_of(shapes); others.size;) {
		struct bytes rest = text;
		if (take_parts(&rest, bytes_split(&others, ',')) && !rest.size)
			return true;
	}
	return false;
}

size_t shape_find(struct bytes text, const char *shape)
{
	for (size_t at = 0; at < text.size; at++)
		if (shape_starts(bytes_from(text, at), shape))
			return at;
	return NOT_FOUND;
}

void pasted_skip(struct bytes *rest, const char *set)
{
	while (rest->size && strchr(set, rest->data[0]))
		*rest = bytes_from(*rest, 1);
}

struct bytes pasted_take_word(struct bytes *rest, const char *separators)
{
	size_t length = 0;
	pasted_skip(rest, separators);
	while (length < rest->size && !strchr(separators, rest->data[length]))
		length++;
	struct bytes word = bytes_slice(*rest, 0, length);
	*rest = bytes_from(*rest, length);
	return word;
}

static void take_character(struct bytes *rest, struct buffer *into)
{
	enum { FULL_WIDTH_FIRST = 0xff01, FULL_WIDTH_LAST = 0xff5e };
	uint32_t code = UINT32_MAX;
	struct bytes character = bytes_slice(*rest, 0, MAX(utf8_decode(*rest, &code), 1));
	*rest = bytes_from(*rest, character.size);
	if (code >= FULL_WIDTH_FIRST && code <= FULL_WIDTH_LAST)
		code = code - FULL_WIDTH_FIRST + '!';
	array_each (row, look_alikes)
		if (code >= row->first && code <= row->last) {
			if (row->plain != NOTHING)
				buffer_add_char(into, row->plain);
			return;
		}
	if (code <= '~')
		buffer_add_char(into, (char)code);
	else
		buffer_append(into, character);
}

static void make_plain(struct bytes text, struct buffer *into)
{
	while (text.size)
		if (bytes_take(&text, COLOUR_START)) {
			pasted_skip(&text, "0123456789;?");
			text = bytes_from(text, 1);
		} else {
			take_character(&text, into);
		}
}

// Every prompt but a bare "#", which may as well begin a comment.
static void take_prompt(struct bytes *line)
{
	struct bytes rest = text_trim(*line);
	struct bytes ahead = rest;
	// The name of an environment: "(base) me@host:~$".
	if (bytes_take(&ahead, "(") && is_letter(bytes_u8(ahead, 0))) {
		bytes_split(&ahead, ')');
		rest = text_trim(ahead);
	}
	bool is_bare = shape_is(rest, "$") || bytes_starts_with(rest, LITERAL("$ ")) ||
		       bytes_starts_with(rest, LITERAL("% ")) || shape_starts(rest, ">");
	if (is_bare || shape_take(&rest, "in [#]:") || shape_take(&rest, "out[#]:")) {
		pasted_skip(&rest, "$%>");
		*line = rest;
		return;
	}

	ahead = rest;
	struct bytes first = pasted_take_word(&ahead, " ");
	bool is_windows = shape_is(first, "ps") || bytes_find(first, LITERAL(":\\")) == 1;
	bool is_unix = bytes_find(first, LITERAL("@")) != NOT_FOUND || shape_starts(first, "bash-");
	size_t end = bytes_find_any(rest, is_windows ? ">>>>" : "$#%>");
	if ((is_windows || is_unix) && end != NOT_FOUND)
		*line = bytes_from(rest, end + 1);
}

// Only commands that ask a question: "export LIST=8.6" holds its own answer.
static bool is_query(struct bytes line)
{
	pasted_skip(&line, " \t#!");
	shape_take(&line, "sudo ");
	if (shape_starts(line, "torch.") || shape_starts(line, "print("))
		return true;
	// The banner begins "NVIDIA-SMI 535.183.01"; and output may have joined its command's line.
	if (shape_starts(line, "nvidia-smi #") || shape_find(line, "(uuid") != NOT_FOUND ||
	    shape_find(line, "controller:") != NOT_FOUND)
		return false;
	struct bytes program = pasted_take_word(&line, " \t");
	if (shape_is(program, "echo"))
		return shape_starts(line, " $");
	return shape_is_any(program, "nvidia-smi,nvidia-smi.exe,/usr/bin/nvidia-smi,lspci,sinfo,"
				     "cat,grep,modinfo,python,python#,import");
}

// The line that opens or closes a code block in Markdown.
static bool is_fence(struct bytes line)
{
	line = text_trim(line);
	return bytes_take(&line, "```") &&
	       shape_is_any(line, " ,bash,sh,shell,console,text,python,csv,cmake,yaml");
}

void pasted_clean(const char *text, struct buffer *into)
{
	AUTO_BUFFER plain = {0};
	into->size = 0;
	for (struct bytes rest = bytes_of(text); rest.size;) {
		struct bytes line = bytes_split(&rest, '\n');
		if (!is_fence(line))
			make_plain(line, &plain);
		buffer_add_char(&plain, '\n');
	}
	for (struct bytes rest = buffer_view(&plain); rest.size;) {
		struct bytes line = bytes_split(&rest, '\n');
		take_prompt(&line);
		if (is_query(line) || !text_trim(line).size)
			continue;
		buffer_separate(into, "\n");
		buffer_append(into, line);
	}
	for (size_t i = 0; i < into->size; i++)
		if (into->data[i] == '\\')
			into->data[i] = ' ';
}

void pasted_clean_lower(const char *text, struct buffer *into)
{
	pasted_clean(text, into);
	for (size_t i = 0; i < into->size; i++)
		into->data[i] = (uint8_t)to_lower(into->data[i]);
}
