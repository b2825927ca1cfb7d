#include "base/buffer.h"

#include <stdio.h>

void buffer_release(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){0};
}

bool buffer_resize(struct buffer *buffer, size_t size)
{
	// One spare byte lets buffer_text() add its NUL without failing.
	if (size >= buffer->capacity)
		buffer->data = memory_grow(buffer->data, &buffer->capacity,
					   MIN(size, SIZE_MAX - 1) + 1, 1);
	if (size >= buffer->capacity)
		return false;
	buffer->size = size;
	return true;
}

bool buffer_append(struct buffer *buffer, struct bytes bytes)
{
	size_t end = buffer->size;
	if (!buffer_resize(buffer, end + bytes.size))
		return false;
	if (bytes.size)
		memcpy(buffer->data + end, bytes.data, bytes.size);
	return true;
}

bool buffer_add(struct buffer *buffer, const char *text)
{
	return buffer_append(buffer, bytes_of(text));
}

bool buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments)
{
	char start[256];
	va_list copy;
	va_copy(copy, arguments);
	int length = vsnprintf(start, sizeof(start), format, copy);
	va_end(copy);
	if (length < 0)
		return false;
	if ((size_t)length < sizeof(start))
		return buffer_append(buffer, (struct bytes){(uint8_t *)start, (size_t)length});

	size_t end = buffer->size;
	if (!buffer_resize(buffer, end + (size_t)length))
		return false;
	vsnprintf((char *)buffer->data + end, (size_t)length + 1, format, arguments);
	return true;
}

bool buffer_printf(struct buffer *buffer, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	bool added = buffer_vprintf(buffer, format, arguments);
	va_end(arguments);
	return added;
}

void buffer_separate(struct buffer *buffer, const char *separator)
{
	if (buffer->size)
		buffer_add(buffer, separator);
}

struct bytes buffer_view(const struct buffer *buffer)
{
	return buffer->data ? (struct bytes){buffer->data, buffer->size} : LITERAL("");
}

const char *buffer_text(struct buffer *buffer)
{
	if (!buffer->data)
		return "";
	buffer->data[buffer->size] = '\0';
	return (const char *)buffer->data;
}

char *string_from(struct bytes bytes)
{
	return memory_string((const char *)bytes.data, bytes.size);
}

char *string_printf(const char *format, ...)
{
	AUTO_BUFFER text = {0};
	va_list arguments;
	va_start(arguments, format);
	bool made = buffer_vprintf(&text, format, arguments);
	va_end(arguments);
	return made ? string_from(buffer_view(&text)) : NULL;
}
