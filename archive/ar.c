// ar archives: GNU, BSD and Microsoft static libraries, thin ones, and .deb files. Neither libelf
// nor libarchive reads all of these.
#include <inttypes.h>

#include "archive/walkers.h"
#include "base/text.h"

enum { MAGIC_BYTES = 8, HEADER_BYTES = 60, NAME_BYTES = 16, SIZE_AT = 48, LONGEST_NAME = 4096 };
#define LARGEST_NAME_TABLE (64 * MIB)

struct walk {
	struct reader *input;
	const struct archive_visitor *visitor;
	bool thin, has_index, awaits_deb_data;
	size_t members;
	uint64_t last_indexed; // the highest member offset in the symbol index
	uint64_t left;	       // of the current member
	struct buffer long_names, name;
};

static void walk_release(struct walk *walk)
{
	buffer_release(&walk->long_names);
	buffer_release(&walk->name);
}

static bool pull_member(void *context, void *into, size_t capacity, size_t *got,
			struct error *error)
{
	struct walk *walk = context;
	struct bytes next = reader_next(walk->input, MIN(capacity, walk->left));
	memcpy(into, next.data, next.size);
	walk->left -= next.size;
	*got = next.size;
	if (next.size || !reader_failed(walk->input))
		return true;
	return fail(error, walk->input->error.kind, NO_OFFSET, "%s", walk->input->error.message);
}

static bool collect(struct walk *walk, uint64_t size, struct buffer *into, struct error *error)
{
	into->size = 0;
	bool stored = reader_collect(walk->input, MIN(size, walk->left), into);
	walk->left -= into->size;
	return stored || fail_memory(error);
}

// An archive has no end mark. Only its index shows that it was cut between two members.
static void read_index(struct walk *walk, size_t width)
{
	uint64_t count = 0;
	walk->has_index = true;
	for (uint64_t row = 0; row <= count && walk->left >= width; row++) {
		struct bytes next = reader_peek(walk->input, width, READER_CHUNK);
		uint64_t value = bytes_field_big_endian(next, 0, width);
		if (next.size < width)
			return;
		if (row)
			walk->last_indexed = MAX(walk->last_indexed, value);
		else
			count = value;
		walk->left -= reader_skip(walk->input, width);
	}
}

static bool read_name(struct walk *walk, struct bytes field, uint64_t at, struct error *error)
{
	uint64_t number;
	struct bytes rest = field;
	if (bytes_take(&rest, "#1/") && bytes_take_number(&rest, &number))
		return collect(walk, MIN(number, LONGEST_NAME), &walk->name, error);

	rest = field;
	if (bytes_take(&rest, "/") && bytes_take_number(&rest, &number)) {
		if (number >= walk->long_names.size)
			return fail_damaged(error, at,
					    "a member's name lies outside the name table");
		field = bytes_slice(buffer_view(&walk->long_names), number, LONGEST_NAME);
		field = bytes_until(bytes_until(field, '\n'), '\0');
	}
	if (field.size && field.data[field.size - 1] == '/')
		field.size--;
	walk->name.size = 0;
	return buffer_append(&walk->name, field) || fail_memory(error);
}

static void visit_member(struct walk *walk)
{
	const struct archive_visitor *visitor = walk->visitor;
	struct member member = {.index = walk->members++, .name = buffer_text(&walk->name)};
	if (!member.index && text_equal(member.name, "debian-binary"))
		walk->awaits_deb_data = true;
	if (text_starts_with(member.name, "data.tar"))
		walk->awaits_deb_data = false;
	if (!visitor->wants(visitor->context, member.index, member.name))
		return;

	AUTO_READER contents = reader_of_stream(pull_member, walk);
	if (reader_is_seekable(walk->input)) {
		struct source slice =
			source_slice(&walk->input->source, walk->input->offset, walk->left);
		contents = reader_of_source(&slice);
	}
	member.contents = walk->thin ? NULL : &contents;
	visitor->visit(visitor->context, &member);
}

static bool read_member(struct walk *walk, struct bytes name, uint64_t at, struct error *error)
{
	bool is_wide_index = bytes_equal(name, LITERAL("/SYM64/"));
	if (is_wide_index || bytes_equal(name, LITERAL("/"))) {
		// Microsoft's second index repeats the first in another form.
		if (!walk->has_index)
			read_index(walk, is_wide_index ? 8 : 4);
		return true;
	}
	if (bytes_equal(name, LITERAL("//")))
		return collect(walk, LARGEST_NAME_TABLE, &walk->long_names, error);
	if (walk->thin)
		walk->left = 0;
	if (!read_name(walk, name, at, error))
		return false;
	visit_member(walk);
	return true;
}

static bool step(struct walk *walk, struct bytes next, struct error *error)
{
	uint64_t at = walk->input->offset;
	uint8_t copy[HEADER_BYTES];
	uint64_t size;
	if (next.size < HEADER_BYTES)
		return fail_damaged(error, at, "cut short in a member's header");
	memcpy(copy, next.data, HEADER_BYTES);
	struct bytes header = {copy, HEADER_BYTES};
	struct bytes size_field = text_trim(bytes_slice(header, SIZE_AT, 10));
	if (!bytes_starts_with(bytes_from(header, HEADER_BYTES - 2), LITERAL("`\n")) ||
	    !bytes_take_number(&size_field, &size) || size_field.size)
		return fail_damaged(error, at, "a member's header is not valid");

	reader_skip(walk->input, HEADER_BYTES);
	walk->left = size;
	if (!read_member(walk, text_trim(bytes_slice(header, 0, NAME_BYTES)), at, error))
		return false;
	if (reader_skip(walk->input, walk->left) != walk->left)
		return fail_damaged(error, at,
				    "cut short: a member claims %" PRIu64 " bytes, %" PRIu64
				    " remain",
				    size, walk->input->offset - at - HEADER_BYTES);
	reader_skip(walk->input, walk->input->offset & 1);
	return true;
}

bool walk_ar(struct reader *input, const struct archive_visitor *visitor, struct error *error)
{
	AUTO(walk_release) struct walk walk = {.input = input, .visitor = visitor};
	walk.thin = bytes_starts_with(reader_peek(input, MAGIC_BYTES, 0), LITERAL("!<thin>"));
	reader_skip(input, MAGIC_BYTES);

	for (struct bytes next; (next = reader_peek(input, HEADER_BYTES, 0)).size;)
		if (!step(&walk, next, error))
			return false;
	if (walk.last_indexed >= input->offset)
		return fail_damaged(error, input->offset,
				    "cut short: the index names a member at %#" PRIx64,
				    walk.last_indexed);
	if (walk.awaits_deb_data)
		return fail_damaged(error, input->offset, "cut short: the .deb has no data.tar");
	return true;
}
