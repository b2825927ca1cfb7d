// What is on the other end of a standard stream.
#pragma once

#include <stdio.h>

#include "base/bytes.h"

bool terminal_is(FILE *stream);
// Whether it is one that shows colour and can redraw a line.
bool terminal_takes_escapes(FILE *stream);
// 0 unless the stream is a terminal. $COLUMNS overrides the terminal's own width.
unsigned terminal_columns(FILE *stream);
// Whether the user's locale is a UTF-8 one.
bool terminal_takes_utf8(void);
// Makes the process work in UTF-8 whatever the user's locale: libarchive drops a member's name
// if the locale cannot hold it.
void terminal_set_locale(void);
// The columns that a printable character takes.
unsigned terminal_character_width(uint32_t code_point);

// Writes whole characters, and flushes. Returns 0, or an errno value: EPIPE if the reader has gone.
int stream_write(FILE *stream, struct bytes bytes);

// For the functions above: the terminal's width or 0, what $TERM says, and the answer when no
// locale is named.
unsigned terminal_own_columns(FILE *stream);
bool terminal_is_dumb(void);
bool terminal_usually_takes_utf8(void);
