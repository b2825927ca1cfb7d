#include "scan/builds/dependencies.h"

#include "base/text.h"
#include "scan/walk/visit.h"

#define LARGEST_METADATA (256 * KIB) // a licence may stand before the requirements
#define LONGEST_REQUIREMENT 200

void dependencies_read(struct bytes metadata, struct dependency **first)
{
	for (size_t count = 0; metadata.size && count < MOST_DEPENDENCIES;) {
		struct bytes line = bytes_until(bytes_split(&metadata, '\n'), '\r');
		if (!line.size) // the description follows
			break;
		if (!text_take_any_case(&line, "requires-dist:") || line.size > LONGEST_REQUIREMENT)
			continue;
		line = bytes_string_at(line, 0);
		struct bytes requirement = bytes_split(&line, ';');
		if (bytes_find(line, LITERAL("extra")) == NOT_FOUND)
			dependency_add(first, requirement, text_trim(line));
		for (; *first; first = &(*first)->next)
			count++;
	}
}

void dependencies_keep(const struct visit *visit, struct reader *input)
{
	const struct node *node = visit->node;
	struct landmark landmark = {.archive = node->parent};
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
	dependencies_read(text, &landmark.dependencies);
	if (landmark.dependencies && !vector_add(&visit->found->landmarks, landmark))
		landmark_release(&landmark);
}
