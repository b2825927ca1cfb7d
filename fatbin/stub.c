#include "fatbin/stub.h"

#include "base/text.h"
#include "fatbin/cubin.h"

#define ATTRIBUTE_EXIT_OFFSETS 0x1c
// Every kernel starts by loading its stack pointer, and one with no more to do exits next.
#define LAST_EXIT_OF_EMPTY 0x10
// Room to print a message or fail an assertion. A larger kernel without an exit may be a server.
#define LARGEST_TRAP KIB

enum kernel_body cubin_kernel_body(struct bytes attributes, size_t code_bytes)
{
	bool has_attributes = false;
	for (struct cubin_attribute attribute; cubin_take_attribute(&attributes, &attribute);) {
		has_attributes = true;
		if (attribute.code == ATTRIBUTE_EXIT_OFFSETS)
			return attribute.data.size == 4 &&
					       bytes_u32(attribute.data, 0) <= LAST_EXIT_OF_EMPTY
				       ? BODY_RETURNS
				       : BODY_WORKS;
	}
	return has_attributes && code_bytes <= LARGEST_TRAP ? BODY_TRAPS : BODY_WORKS;
}

static bool holds(struct bytes text, const char *part)
{
	return bytes_find(text, bytes_of(part)) != NOT_FOUND;
}

// Declarations, and the moves that prepare a call, change nothing outside the thread.
static bool is_idle(struct bytes statement)
{
	static const char *const starts[] = {".",	 "mov.",     "cvta.", "add.", "ld.param",
					     "st.param", "st.local", "ret",   "exit"};
	array_each (start, starts)
		if (bytes_starts_with(statement, bytes_of(*start)))
			return true;
	return !statement.size;
}

// Without the braces, comments and .loc lines before it.
static struct bytes statement_in(struct bytes text)
{
	for (;;) {
		text = text_trim(text);
		if (bytes_take(&text, "//") || bytes_take(&text, ".loc\t") ||
		    bytes_take(&text, ".loc ") || bytes_take(&text, "$L__"))
			bytes_split(&text, '\n');
		else if (!bytes_take(&text, "{") && !bytes_take(&text, "}"))
			return text;
	}
}

enum kernel_body ptx_kernel_body(struct bytes text)
{
	bool prints = false;
	bytes_split(&text, '{');
	while (text.size) {
		struct bytes statement = statement_in(bytes_split(&text, ';'));
		bool is_call = bytes_starts_with(statement, LITERAL("call"));
		if (bytes_take(&statement, "trap") || bytes_take(&statement, "brkpt") ||
		    (is_call && holds(statement, "__assertfail")))
			return BODY_TRAPS;
		if (is_call && holds(statement, "vprintf"))
			prints = true;
		else if (!is_idle(statement))
			return BODY_WORKS;
	}
	return prints ? BODY_WORKS : BODY_RETURNS;
}
