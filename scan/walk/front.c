// Reads only the start of a wheel's main library. That can show that a wheel will not load, and
// never that it will. docs/maintainers/remote.md has the evidence.
#include "archive/inflater.h"
#include "archive/zip_index.h"
#include "known/frameworks.h"
#include "scan/walk/visit.h"

#define WORTH_SPARING (32 * MIB)

struct choice {
	struct deflated_member member;
	struct buffer name;
	bool is_frameworks;
	uint64_t all_bytes; // of the wheel's libraries
};

static void choice_release(struct choice *choice)
{
	buffer_release(&choice->name);
}

static void consider(void *context, const struct zip_row *row)
{
	struct choice *choice = context;
	AUTO_FREE char *name = string_from(row->name);
	if (!name || !library_name_parse(name).form)
		return;
	bool is_frameworks = known_library(name)->rule == RULE_FRAMEWORK;
	choice->all_bytes += row->member.packed_bytes;
	if (row->is_deflated &&
	    IN_TURN(COMPARE(is_frameworks, choice->is_frameworks),
		    COMPARE(row->member.packed_bytes, choice->member.packed_bytes)) > 0) {
		choice->member = row->member;
		choice->is_frameworks = is_frameworks;
		choice->name.size = 0;
		buffer_add(&choice->name, name);
	}
}

// In a library that picks its kernels by GPU, or in one of several, the first say nothing of the
// rest.
static bool speaks_for_wheel(struct choice *choice)
{
	const struct known_library *known = known_library(buffer_text(&choice->name));
	return choice->is_frameworks ||
	       (choice->member.packed_bytes >= WORTH_SPARING &&
		choice->member.packed_bytes > choice->all_bytes / 3 * 2 &&
		known->rule == RULE_ORDINARY && !known->optional_because && !known->part);
}

void visit_front(const struct visit *wheel, struct reader *input)
{
	AUTO(choice_release) struct choice choice = {0};
	struct error error;
	if (!reader_is_seekable(input))
		return;
	if (!zip_each_row(&input->source, consider, &choice, &error)) {
		visit_report(wheel, &error);
		return;
	}
	if (!choice.name.size || !speaks_for_wheel(&choice))
		return;
	reader_seek(input, choice.member.header_at);
	reader_skip(input, zip_header_bytes(reader_peek(input, ZIP_HEADER_BYTES, 0)));
	AUTO_FREE struct inflater *inflater = inflater_create(input);
	AUTO_READER contents = reader_of_stream(inflater_pull, inflater);
	struct visit visit = *wheel;
	visit.node =
		node_add(&visit.found->nodes, wheel->node, NODE_MEMBER, buffer_text(&choice.name));
	visit.is_in_place = visit.named_by_user = false;
	if (inflater && visit.node)
		visit_contents(&visit, &contents);
}
