#include "export/cuobjdump/names.h"

#include <inttypes.h>
#include <stdio.h>

#include "archive/archive.h"
#include "base/text.h"
#include "scan/scan.h"

#define LONGEST_FILE_NAME 255
#define KEPT_TAIL 40 // holds the number, the target and the extension

struct target_name cuobjdump_target_name(struct target target)
{
	if (!kind_is_ptx_text(target.kind) && target.suffix == 'f')
		target.suffix = '\0';
	target.kind = KIND_CUBIN;
	return target_name(target);
}

// Without its folders and its last extension.
static struct bytes stem_of(struct bytes path)
{
	size_t from = 0;
	size_t to = path.size;
	for (size_t at = 0; at < path.size; at++) {
		if (path.data[at] == '/' || (SYSTEM_IS_WINDOWS && path.data[at] == '\\')) {
			from = at + 1;
			to = path.size;
		} else if (path.data[at] == '.') {
			to = at;
		}
	}
	return bytes_slice(path, from, to - from);
}

void cuobjdump_entry_name(struct bytes source, size_t number, struct target target,
			  struct buffer *name)
{
	for (bool is_first = true; source.size;) {
		struct bytes path = bytes_split(&source, ' ');
		if (!path.size)
			continue;
		buffer_add(name, is_first ? "" : "-");
		buffer_append(name, stem_of(path));
		is_first = false;
	}
	if (number)
		buffer_printf(name, ".%zu", number);
	buffer_printf(name, ".%s.%s", cuobjdump_target_name(target).text,
		      kind_is_ptx_text(target.kind) ? "ptx" : "cubin");
}

// The hash keeps apart names that differ only in what is cut.
static void shorten(struct buffer *name)
{
	char mark[sizeof("-0123456789abcdef-")];
	size_t length = (size_t)snprintf(mark, sizeof(mark), "-%016" PRIx64 "-",
					 bytes_hash(buffer_view(name)));
	uint8_t *tail = name->data + LONGEST_FILE_NAME - KEPT_TAIL;
	memmove(tail, name->data + name->size - KEPT_TAIL, KEPT_TAIL);
	memcpy(tail - length, mark, length);
	name->size = LONGEST_FILE_NAME;
}

void cuobjdump_make_file_name(struct buffer *name)
{
	file_name_make_ordinary(name);
	if (name->size > LONGEST_FILE_NAME)
		shorten(name);
	for (size_t at = 0; at < name->size;) {
		uint32_t c = 0;
		size_t length = utf8_decode(bytes_from(buffer_view(name), at), &c);
		bool is_control = c < ' ' || (c >= 0x7f && c < 0xa0);
		if (!length || is_control || (!at && c == '-'))
			name->data[at++] = '_';
		else
			at += length;
	}
}

struct listing {
	const char *path;
	member_list *members;
};

static bool wants_every_member(void *context UNUSED, size_t index UNUSED, const char *name UNUSED)
{
	return true;
}

static void add_member(void *context, const struct member *member)
{
	const struct listing *listing = context;
	struct archive_member found = {string_printf("%s:%s", listing->path, member->name), 0, 0};
	if (member->contents) {
		found.from = member->contents->source.base;
		found.to = found.from + member->contents->source.size;
	}
	if (!found.path || !vector_add(listing->members, found))
		free(found.path);
}

void cuobjdump_list_members(const char *path, member_list *members)
{
	AUTO_FILE file = {0};
	struct file_status status;
	struct error error;
	// Merely opening a FIFO would disturb its writer.
	if (!file_status(path, &status, NULL, &error) || status.type != FILE_REGULAR ||
	    !file_open_regular(path, &file, &error))
		return;
	struct source source = file_source(&file);
	AUTO_READER input = reader_of_source(&source);
	uint64_t start;
	const struct archive_format *format = archive_recognise(&input, &start);
	struct archive_visitor visitor = {.wants = wants_every_member,
					  .visit = add_member,
					  .context = &(struct listing){path, members}};
	if (format && text_equal(format->name, "ar"))
		format->walk(&input, &visitor, &error);
}

void member_list_release(member_list *members)
{
	vector_each (member, members)
		free(member->path);
	free(members->items);
}

bool member_holds(const struct archive_member *member, const struct host_file *file)
{
	if (!text_equal(member->path, file->node->path))
		return false;
	// Members may share a name.
	if (!member->to || !file->containers.count || !file->origin ||
	    !store_path(&file->origin->store))
		return true;
	uint64_t place = file->containers.items[0].kept_at;
	return place >= member->from && place < member->to;
}
