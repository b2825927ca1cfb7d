// Text as it arrives from a terminal, a web page or a spreadsheet, made plain for the readers of
// GPUs, drivers and target lists. It knows nothing of what the text means.
#pragma once

#include "base/buffer.h"

// Makes quotes and odd spaces blanks, and dashes and line ends ASCII. Removes colours, prompts,
// and the commands that printed the text. Lines keep their indent, and letters their case.
void pasted_clean(const char *text, struct buffer *into);
void pasted_clean_lower(const char *text, struct buffer *into);

// A shape is text in lower case that matches either case. In it, '#' stands for a run of digits,
// '%' for a run of hexadecimal digits, and a space for any number of spaces, or none.
bool shape_take(struct bytes *rest, const char *shape);
bool shape_starts(struct bytes text, const char *shape);
bool shape_is(struct bytes text, const char *shape);
// The same, for any of several shapes with commas between them.
bool shape_is_any(struct bytes text, const char *shapes);
// Where it first matches, or NOT_FOUND.
size_t shape_find(struct bytes text, const char *shape);

// Takes the characters of `set` off the front of *rest.
void pasted_skip(struct bytes *rest, const char *set);
// Skips `separators`, then takes what comes before the next of them off the front of *rest.
struct bytes pasted_take_word(struct bytes *rest, const char *separators);
