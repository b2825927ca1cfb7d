#include "scan/builds/dependencies.h"

#include "base/text.h"
#include "scan/walk/visit.h"

#define LARGEST_METADATA (256 * KIB) // a licence may stand before the requirements
#define LONGEST_REQUIREMENT 200
#define MOST_REQUIREMENTS 4

// As packaging compares names: without case, and with "_" and "." as "-".
static bool take_name(struct bytes *rest, const char *name)
{
	size_t length = strlen(name);
	for (size_t i = 0; i < length; i++) {
		char c = to_lower(bytes_u8(*rest, i));
		if ((c == '_' || c == '.' ? '-' : c) != name[i])
			return false;
	}
	*rest = bytes_from(*rest, length);
	return true;
}

static bool names_framework(struct bytes requirement)
{
	static const char *const frameworks[] = {"torch", "tensorflow", "jax", "jaxlib",
						 "paddlepaddle-gpu"};
	array_each (framework, frameworks) {
		struct bytes rest = requirement;
		if (take_name(&rest, *framework) &&
		    (!rest.size || strchr(" \t([<>=!~;@", rest.data[0])))
			return true;
	}
	return false;
}

// Tools write "torch ==2.3.1" and "torch (==2.3.1)" for the same thing.
static void add_requirement(struct bytes version, struct bytes marker, struct buffer *into)
{
	buffer_separate(into, "; ");
	for (size_t i = 0; i < version.size; i++)
		if (!strchr(" \t()", version.data[i]))
			buffer_add_char(into, (char)version.data[i]);
	if (marker.size) {
		buffer_add(into, " if ");
		buffer_append(into, marker);
	}
}

void frameworks_required(struct bytes metadata, struct buffer *into)
{
	size_t count = 0;
	while (metadata.size && count < MOST_REQUIREMENTS) {
		struct bytes line = bytes_until(bytes_split(&metadata, '\n'), '\r');
		if (!line.size) // the description follows
			break;
		if (!take_name(&line, "requires-dist:") || line.size > LONGEST_REQUIREMENT)
			continue;
		line = text_trim(bytes_string_at(line, 0));
		struct bytes version = bytes_split(&line, ';');
		if (names_framework(version) && bytes_find(line, LITERAL("extra")) == NOT_FOUND) {
			add_requirement(version, text_trim(line), into);
			count++;
		}
	}
}

void dependencies_keep(const struct visit *visit, struct reader *input)
{
	const struct node *node = visit->node;
	AUTO_BUFFER required = {0};
	if (!visit->options->will_decode || node->kind != NODE_MEMBER ||
	    !text_ends_with(node->name, ".dist-info/METADATA") ||
	    strchr(node->name, '/') != strrchr(node->name, '/'))
		return;
	struct bytes text =
		bytes_slice(reader_peek(input, LARGEST_METADATA, 0), 0, LARGEST_METADATA);
	// Half a line would name another version.
	if (text.size == LARGEST_METADATA)
		while (text.size && text.data[text.size - 1] != '\n')
			text.size--;
	frameworks_required(text, &required);
	if (!required.size)
		return;
	struct landmark landmark = {node->parent, string_from(buffer_view(&required)), true};
	if (landmark.name && !vector_add(&visit->found->landmarks, landmark))
		free(landmark.name);
}
