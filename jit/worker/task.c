#include "jit/worker/task.h"

#include <stdio.h>

void reply_fail(struct reply *reply, enum cause cause, const char *format, ...)
{
	size_t used = strlen(reply->log);
	if (used && reply->log[used - 1] != '\n' && used + 1 < sizeof(reply->log))
		reply->log[used++] = '\n';
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(reply->log + used, sizeof(reply->log) - used, format, arguments);
	va_end(arguments);
	reply->cause = cause;
}

enum cause cause_in_log(const char *log, const struct complaint *complaints, enum cause otherwise)
{
	for (; complaints->phrase; complaints++)
		if (strstr(log, complaints->phrase))
			return complaints->cause;
	return otherwise;
}

// Each input is a header, its code, and from one to eight NULs.
struct input_header {
	uint16_t form, is_exact;
	uint32_t container;
	uint64_t size;
};

static size_t padding_after(size_t size)
{
	return sizeof(uint64_t) - size % sizeof(uint64_t);
}

void link_input_append(struct buffer *inputs, struct link_input input)
{
	static const uint8_t nuls[sizeof(uint64_t)];
	struct input_header header = {(uint16_t)input.form, input.is_exact, input.container,
				      input.code.size};
	buffer_append(inputs, BYTES_IN(header));
	buffer_append(inputs, input.code);
	buffer_append(inputs, (struct bytes){nuls, padding_after(input.code.size)});
}

bool link_input_take(struct bytes *inputs, struct link_input *input)
{
	struct input_header header;
	if (inputs->size < sizeof(header))
		return false;
	memcpy(&header, inputs->data, sizeof(header));
	struct bytes code = bytes_slice(*inputs, sizeof(header), header.size);
	*input = (struct link_input){header.form, header.is_exact, header.container, code};
	*inputs = bytes_from(*inputs, sizeof(header) + code.size + padding_after(code.size));
	return true;
}
