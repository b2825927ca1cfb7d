// Makes text from a file harmless in each kind of output. Each function appends to `into`.
#pragma once

#include "base/buffer.h"

// Control characters, invalid UTF-8 and characters that reorder or hide text become \xNN. So does
// everything outside ASCII, unless `unicode`. Returns the columns that the result takes.
size_t escape_for_terminal(struct bytes text, bool unicode, struct buffer *into);
// Keeps line breaks and tabs: for PTX, logs and other text of many lines.
void escape_lines_for_terminal(struct bytes text, bool unicode, struct buffer *into);
// As for a terminal, and with a backslash before whatever Markdown would interpret.
size_t escape_for_markdown(struct bytes text, struct buffer *into);
// With its quotes. A byte that is not valid UTF-8 becomes U+FFFD.
void escape_for_json(struct bytes text, struct buffer *into);
// One word, for this system's shell. It is quoted only if it must be.
void escape_for_shell(struct bytes word, struct buffer *into);
