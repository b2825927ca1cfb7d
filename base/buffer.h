// Growable bytes and text. A zeroed buffer is empty; an append that finds no memory is dropped.
#pragma once

#include <stdarg.h>

#include "base/bytes.h"
#include "base/error.h"
#include "base/memory.h"

struct buffer {
	uint8_t *data;
	size_t size, capacity;
};

#define AUTO_BUFFER AUTO(buffer_release) struct buffer

void buffer_release(struct buffer *buffer);

// Sets the size, keeping the old contents. New bytes are not initialised.
bool buffer_resize(struct buffer *buffer, size_t size);
bool buffer_append(struct buffer *buffer, struct bytes bytes);
bool buffer_add(struct buffer *buffer, const char *text);
PRINTF(2, 3) bool buffer_printf(struct buffer *buffer, const char *format, ...);
PRINTF(2, 0) bool buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments);

// Inline, since names are rewritten a character at a time.
static inline bool buffer_add_char(struct buffer *buffer, char character)
{
	if (buffer->size + 1 >= buffer->capacity)
		return buffer_append(buffer, (struct bytes){(const uint8_t *)&character, 1});
	buffer->data[buffer->size++] = (uint8_t)character;
	return true;
}

// Adds `separator` unless the buffer is empty.
void buffer_separate(struct buffer *buffer, const char *separator);
#define buffer_join(buffer, separator, ...)                                                        \
	(buffer_separate(buffer, separator), buffer_printf(buffer, __VA_ARGS__))

struct bytes buffer_view(const struct buffer *buffer);
// The contents with a NUL after them; never NULL. Valid until the buffer changes.
const char *buffer_text(struct buffer *buffer);

// A new string for the caller to free, or NULL.
PRINTF(1, 2) char *string_printf(const char *format, ...);
char *string_from(struct bytes bytes);
