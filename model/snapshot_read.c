#include <inttypes.h>

#include "base/text.h"
#include "fatbin/codec.h"
#include "model/snapshot.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define LONGEST_LINE (16 * MIB)
#define LARGEST_SIZE ((uint64_t)1 << 48) // keeps sums of sizes from overflowing

struct parser {
	struct snapshot *snapshot;
	unsigned version;
	const struct node *node, *operand;
	const struct node *archive; // of the last member
	VECTOR(const struct node *) builds;
	VECTOR(const struct name *) names;
	VECTOR(struct kernel_set) sets; // of the last file, by entry
	VECTOR(struct kernel) kernels;	// of the last entry
	uint64_t kernels_due;
	bool is_weighed;		     // the last file
	VECTOR(uint64_t) entries_in_package; // of that file

	struct bytes rest; // of the line
	bool bad;
	struct buffer text; // the last text field
};

bool snapshot_has_magic(struct bytes head)
{
	bytes_take(&head, BYTE_ORDER_MARK);
	return bytes_starts_with(head, LITERAL(SNAPSHOT_MAGIC));
}

static uint64_t take_number(struct parser *parser, uint64_t largest)
{
	struct bytes field = bytes_split(&parser->rest, ' ');
	uint64_t value = 0;
	parser->bad |= !bytes_take_number(&field, &value) || field.size || value > largest;
	return MIN(value, largest);
}

static uint64_t parse_hex(struct parser *parser, struct bytes digits, size_t length)
{
	uint64_t value = 0;
	parser->bad |= digits.size != length;
	for (size_t i = 0; i < digits.size; i++) {
		char c = to_lower(digits.data[i]);
		parser->bad |= !is_digit(c) && (c < 'a' || c > 'f');
		value = value << 4 | (uint64_t)((is_digit(c) ? c - '0' : c - 'a' + 10) & 0xf);
	}
	return value;
}

static uint64_t take_hash(struct parser *parser)
{
	return parse_hex(parser, bytes_split(&parser->rest, ' '), 16);
}

static struct bytes take_text(struct parser *parser)
{
	struct bytes field = bytes_split(&parser->rest, ' ');
	parser->text.size = 0;
	parser->bad |= !field.size;
	while (field.size && !bytes_equal(field, LITERAL("%"))) {
		struct bytes plain = bytes_until(field, '%');
		buffer_append(&parser->text, plain);
		if (plain.size < field.size)
			buffer_add_char(
				&parser->text,
				(char)parse_hex(parser, bytes_slice(field, plain.size + 1, 2), 2));
		field = bytes_from(field, plain.size + 3);
	}
	return bytes_string_at(buffer_view(&parser->text), 0);
}

static unsigned take_one_of(struct parser *parser, const char *const names[], unsigned count)
{
	struct bytes text = take_text(parser);
	for (unsigned i = 0; i < count; i++)
		if (bytes_equal(text, bytes_of(names[i])))
			return i;
	parser->bad = true;
	return 0;
}

static struct host_file *current_file(struct parser *parser)
{
	parser->bad |= !parser->snapshot->files.count;
	return parser->snapshot->files.count ? vector_last(&parser->snapshot->files) : NULL;
}

static void finish_file(struct parser *parser)
{
	if (!parser->snapshot->files.count)
		return;
	struct host_file *file = vector_last(&parser->snapshot->files);
	file->kernels = parser->sets.items;
	file->entries.count = parser->sets.count;
	file->entries_in_package = parser->entries_in_package.items;
	memset(&parser->sets, 0, sizeof(parser->sets));
	memset(&parser->entries_in_package, 0, sizeof(parser->entries_in_package));
	parser->is_weighed = false;
}

static struct node *add_node(struct parser *parser, const struct node *parent, enum node_kind kind,
			     struct bytes name)
{
	AUTO_FREE char *text = string_from(name);
	struct node *node =
		text && parent ? node_add(&parser->snapshot->nodes, parent, kind, text) : NULL;
	parser->bad |= !node;
	return node;
}

// Neighbours with the same path before their names are members of one archive.
static struct node *node_of_path(struct parser *parser, struct bytes path, size_t name_at)
{
	if (!name_at)
		return add_node(parser, parser->operand, NODE_SAVED, path);
	struct bytes archive = bytes_slice(path, 0, name_at - 1);
	if (!parser->archive || !bytes_equal(archive, bytes_of(parser->archive->path)))
		parser->archive = add_node(parser, parser->operand, NODE_SAVED, archive);
	return add_node(parser, parser->archive, NODE_MEMBER, bytes_from(path, name_at));
}

// Version 1 has no builds, so an archive's name is all that there is to go by.
static void migrate_build(struct parser *parser, struct host_file *file)
{
	static const struct {
		const char *glob;
		enum node_kind kind;
	} packages[] = {{"*.whl", NODE_DISTRIBUTION},
			{"*.conda", NODE_CONDA_PACKAGE},
			{"*-*-*.tar.bz2", NODE_CONDA_PACKAGE}};
	const struct node *node = file->node;
	const char *archive = path_base_name(node->parent->path);
	enum node_kind kind = node->in_static_library ? NODE_STATIC_LIBRARY : NODE_SAVED;
	file->place =
		node->in_static_library
			? string_printf("%s/%s",
					strrchr(archive, ':') ? strrchr(archive, ':') + 1 : archive,
					node->name)
			: string_from(bytes_of(node->name));
	array_each (package, packages)
		if (node->kind == NODE_MEMBER && text_matches(package->glob, archive))
			kind = package->kind;
	if (kind == NODE_SAVED)
		return;
	if (!parser->builds.count || (*vector_last(&parser->builds))->parent != node->parent) {
		AUTO_BUFFER title = {0};
		if (kind == NODE_DISTRIBUTION)
			distribution_title(bytes_of(archive), &title);
		const struct node *build =
			add_node(parser, node->parent, kind,
				 title.size ? buffer_view(&title) : bytes_of(archive));
		if (!build || !vector_add(&parser->builds, build))
			return;
	}
	file->build = *vector_last(&parser->builds);
}

// The one place that knows what each version left out.
static unsigned lacks_of(unsigned version, const struct node *node)
{
	bool was_in_package = node->kind == NODE_MEMBER && !node->in_static_library;
	if (version > 1)
		return LACKS_CODE;
	return LACKS_CODE | LACKS_LINKS | LACKS_LOOSE_CODE | LACKS_SECTIONS |
	       (was_in_package ? LACKS_PACKAGE_SIZE : 0);
}

// A file keeps its first version when it is saved again.
static void parse_place(struct parser *parser, struct host_file *file)
{
	size_t build = (size_t)take_number(parser, parser->builds.count);
	file->build = build ? parser->builds.items[build - 1] : NULL;
	file->lacks = lacks_of(take_number(parser, 1) ? 1 : parser->version, file->node);
	file->place = string_from(take_text(parser));
}

static void parse_file(struct parser *parser)
{
	struct host_file file = {0};
	finish_file(parser);
	file.size = take_number(parser, LARGEST_SIZE);
	size_t name_at = (size_t)take_number(parser, LONGEST_LINE);
	bool in_static_library = take_number(parser, 1);
	file.format = take_one_of(parser, binary_format_names, BINARY_FORMATS);
	file.cpu = take_one_of(parser, cpu_names, CPUS);
	struct bytes text = take_text(parser);
	file.soname = text.size ? string_from(text) : NULL;
	text = take_text(parser);
	parser->bad |= name_at > text.size || (in_static_library && !name_at);
	struct node *node = node_of_path(parser, text, name_at);
	if (node) {
		node->in_static_library = in_static_library;
		file.node = node;
		file.lacks = lacks_of(parser->version, node);
		(parser->version == 1 ? migrate_build : parse_place)(parser, &file);
	}
	if (!file.place || !vector_add(&parser->snapshot->files, file)) {
		host_file_release(&file);
		parser->bad = true;
	}
}

static void parse_build(struct parser *parser)
{
	struct bytes word = bytes_split(&parser->rest, ' ');
	enum node_kind kind = NODE_DISTRIBUTION;
	while (snapshot_build_word(kind) && !bytes_equal(word, bytes_of(snapshot_build_word(kind))))
		kind++;
	struct node *build = add_node(parser, parser->operand, kind, take_text(parser));
	if (build && parser->rest.size)
		dependencies_decode(take_text(parser), &build->dependencies);
	parser->bad |= !snapshot_build_word(kind) || !build || !vector_add(&parser->builds, build);
}

static void parse_needed(struct parser *parser)
{
	struct host_file *file = current_file(parser);
	parser->bad |= !file || !string_list_take(&file->needed, string_from(take_text(parser)));
}

static void parse_unread(struct parser *parser)
{
	struct host_file *file = current_file(parser);
	struct bytes name = take_text(parser);
	for (enum unread_code unread = 0; file && unread < UNREAD_COUNT; unread++)
		if (bytes_equal(name, bytes_of(unread_code_name(unread))))
			file->unread = unread;
	parser->bad |= !file || !file->unread;
}

static void parse_unlisted_cubins(struct parser *parser)
{
	struct host_file *file = current_file(parser);
	if (file)
		file->has_unlisted_cubins = true;
}

static void parse_mark(struct parser *parser)
{
	struct host_file *file = current_file(parser);
	parser->bad |= !file || !pruning_decode(bytes_split(&parser->rest, '\n'), &file->pruning);
}

static void parse_in_package(struct parser *parser)
{
	struct host_file *file = current_file(parser);
	parser->bad |= parser->sets.count > 0;
	parser->is_weighed = true;
	if (file)
		file->in_package = take_number(parser, LARGEST_SIZE);
}

static void parse_package(struct parser *parser)
{
	parser->snapshot->package_bytes = take_number(parser, LARGEST_SIZE);
}

static void parse_container(struct parser *parser)
{
	struct host_file *file = current_file(parser);
	struct container container = {0};
	container.offset = take_number(parser, LARGEST_SIZE);
	container.size = take_number(parser, LARGEST_SIZE);
	struct bytes placement = take_text(parser);
	while (container.placement < PLACEMENT_COUNT &&
	       !bytes_equal(placement, bytes_of(placement_name(container.placement))))
		container.placement++;
	container.has_kernel = (uint8_t)fact_of(take_number(parser, 1));
	struct bytes section = take_text(parser);
	if (parser->version > 1) {
		container.is_nvidias = (uint8_t)take_number(parser, FACT_YES);
		container.is_linked = (uint8_t)take_number(parser, FACT_YES);
	}
	parser->bad |= !file || container.placement == PLACEMENT_COUNT ||
		       !host_file_add_container(file, container, section);
}

static void parse_entry(struct parser *parser)
{
	struct host_file *file = current_file(parser);
	struct entry entry = {.target.kind = (uint16_t)take_number(parser, UINT16_MAX)};
	struct bytes target = bytes_split(&parser->rest, ' ');
	parser->bad |= !target_take_number(&target, &entry.target) || target.size;
	entry.offset = take_number(parser, LARGEST_SIZE);
	entry.stored_bytes = take_number(parser, LARGEST_SIZE);
	entry.decoded_bytes = take_number(parser, LARGEST_SIZE);
	struct bytes codec = take_text(parser);
	while (entry.codec < CODEC_COUNT && !bytes_equal(codec, bytes_of(codec_name(entry.codec))))
		entry.codec++;
	entry.major = (uint16_t)take_number(parser, UINT16_MAX);
	entry.minor = (uint16_t)take_number(parser, UINT16_MAX);
	entry.toolkit = (uint16_t)take_number(parser, UINT16_MAX);
	entry.obfuscated = take_number(parser, 1);
	entry.header_bytes = (uint32_t)take_number(parser, UINT32_MAX);
	entry.packed_bytes = (uint32_t)take_number(parser, UINT32_MAX);
	entry.group_bytes = (uint32_t)take_number(parser, UINT32_MAX);
	if (!file || !file->containers.count || entry.codec == CODEC_COUNT ||
	    (parser->is_weighed &&
	     !vector_add(&parser->entries_in_package, take_number(parser, LARGEST_SIZE)))) {
		parser->bad = true;
		return;
	}
	entry.container = (uint32_t)file->containers.count - 1;
	parser->bad |= !vector_add(&file->entries, entry) ||
		       !vector_add(&parser->sets, (struct kernel_set){0});
	vector_last(&file->containers)->entry_count++;
}

static const struct name *take_name(struct parser *parser)
{
	struct snapshot *snapshot = parser->snapshot;
	struct bytes text = take_text(parser);
	lock_acquire(snapshot->lock);
	const struct name *name = names_add(snapshot->kernel_names, text);
	lock_release(snapshot->lock);
	return name;
}

static void parse_name(struct parser *parser)
{
	const struct name *name = take_name(parser);
	parser->bad |= !name || !vector_add(&parser->names, name);
}

static void parse_source(struct parser *parser)
{
	parser->bad |=
		!parser->sets.count || !(vector_last(&parser->sets)->source = take_name(parser));
}

static void parse_kernel_set(struct parser *parser)
{
	parser->kernels_due = take_number(parser, UINT32_MAX);
	uint64_t other_hash = take_hash(parser);
	parser->bad |= !parser->sets.count || vector_last(&parser->sets)->detail != DETAIL_NONE;
	if (!parser->bad)
		*vector_last(&parser->sets) =
			(struct kernel_set){.other_hash = other_hash, .detail = DETAIL_CODE};
}

static void parse_sections(struct parser *parser)
{
	parser->bad |= !parser->sets.count;
	if (parser->bad)
		return;
	struct kernel_set *set = vector_last(&parser->sets);
	set->knows_sections = true;
	array_each (size, set->sections.of)
		*size = (uint32_t)take_number(parser, UINT32_MAX);
}

static void parse_opaque(struct parser *parser)
{
	uint64_t hash = take_hash(parser);
	parser->bad |= !parser->sets.count;
	if (!parser->bad)
		vector_last(&parser->sets)->other_hash = hash;
}

static void parse_kernel(struct parser *parser)
{
	struct kernel kernel = {.marks.spills = SPILLS_UNKNOWN};
	size_t name = (size_t)take_number(parser, UINT32_MAX);
	uint32_t *numbers[] = {&kernel.registers,      &kernel.shared_bytes, &kernel.stack_bytes,
			       &kernel.constant_bytes, &kernel.code_bytes,   &kernel.file_bytes};
	array_each (number, numbers)
		**number = (uint32_t)take_number(parser, UINT32_MAX);
	kernel.code_hash = take_hash(parser);
	if (parser->version > 2) {
		kernel.marks.spills = (uint32_t)take_number(parser, UINT32_MAX);
		kernel.marks.most_threads = (uint16_t)take_number(parser, LARGEST_BLOCK);
		kernel.marks.needs_all_threads = take_number(parser, 1);
		kernel.instructions_hash = (uint32_t)take_number(parser, UINT32_MAX);
	}
	parser->bad |= name >= parser->names.count;
	if (parser->bad)
		return;
	kernel.name = parser->names.items[name];
	parser->bad |= !vector_add(&parser->kernels, kernel);
	if (--parser->kernels_due)
		return;
	vector_last(&parser->sets)->items = parser->kernels.items;
	vector_last(&parser->sets)->count = parser->kernels.count;
	memset(&parser->kernels, 0, sizeof(parser->kernels));
}

static void parse_next_operand(struct parser *parser)
{
	parser->operand =
		add_node(parser, parser->node, NODE_OPERAND, bytes_of(parser->node->path));
	parser->archive = NULL;
}

static void parse_deep(struct parser *parser)
{
	parser->snapshot->is_deep = true;
}

static bool parse_record(struct parser *parser, struct bytes line)
{
	static const struct {
		const char *word;
		void (*parse)(struct parser *parser);
	} records[] = {
		{"k ", parse_kernel},
		{"entry ", parse_entry},
		{"name ", parse_name},
		{"kernels ", parse_kernel_set},
		{"sections ", parse_sections},
		{"source ", parse_source},
		{"container ", parse_container},
		{"in-package ", parse_in_package},
		{"package ", parse_package},
		{"file ", parse_file},
		{"needs ", parse_needed},
		{"unread ", parse_unread},
		{"unlisted-cubins", parse_unlisted_cubins},
		{"mark ", parse_mark},
		{"build ", parse_build},
		{"opaque ", parse_opaque},
		{"next-operand", parse_next_operand},
		{"deep", parse_deep},
	};
	parser->rest = line;
	array_each (record, records)
		if (bytes_take(&parser->rest, record->word)) {
			if ((record->parse == parse_kernel) != (parser->kernels_due > 0))
				return false;
			record->parse(parser);
			return !parser->bad && !parser->rest.size;
		}
	return false;
}

// The line is valid until the next call. False at the end.
static bool next_line(struct reader *input, struct bytes *line)
{
	struct bytes next = reader_peek(input, 1, READER_CHUNK);
	for (size_t seen = 0; bytes_until(next, '\n').size == next.size && seen < next.size &&
			      next.size < LONGEST_LINE;) {
		seen = next.size;
		next = reader_peek(input, 2 * seen, READER_CHUNK);
	}
	*line = reader_next(input, MIN(bytes_until(next, '\n').size + 1, next.size));
	bool any = line->size;
	*line = text_trim(*line);
	return any;
}

static bool read_version(struct parser *parser, struct bytes line, struct error *error)
{
	uint64_t version = 0;
	if (!bytes_take(&line, SNAPSHOT_MAGIC) || !bytes_take_number(&line, &version) || !version)
		return fail_damaged(error, 0, "the snapshot states no version");
	if (version > SNAPSHOT_VERSION)
		return fail(error, ERROR_UNSUPPORTED, NO_OFFSET,
			    "this snapshot has version %" PRIu64
			    ", which is newer than this fatscope (version %d); upgrade fatscope",
			    version, SNAPSHOT_VERSION);
	parser->version = (unsigned)version;
	return true;
}

static bool parse_lines(struct parser *parser, struct reader *input, struct error *error)
{
	struct bytes line;
	next_line(input, &line);
	bytes_take(&line, BYTE_ORDER_MARK);
	if (!read_version(parser, line, error))
		return false;
	uint64_t checksum = snapshot_checksum(0, line);
	bool ended = false;

	for (uint64_t at = input->offset, number = 2; next_line(input, &line);
	     at = input->offset, number++) {
		if (!line.size)
			continue;
		if (!ended && bytes_take(&line, "end ")) {
			ended = true;
			if (parse_hex(parser, line, 16) != checksum || parser->kernels_due)
				return fail_damaged(error, at, "the snapshot's checksum is wrong");
			continue;
		}
		checksum = snapshot_checksum(checksum, line);
		if (ended || !parse_record(parser, line))
			return fail_damaged(
				error, at, "line %" PRIu64 " of the snapshot is not valid", number);
	}
	return ended || fail_damaged(error, input->offset, "cut short: the snapshot has no end");
}

bool snapshot_read(struct reader *input, const struct node *node, struct snapshot *snapshot,
		   struct error *error)
{
	struct parser parser = {.snapshot = snapshot, .node = node};
	parse_next_operand(&parser);
	bool is_whole = parse_lines(&parser, input, error);
	finish_file(&parser);
	free(parser.builds.items);
	free(parser.names.items);
	free(parser.kernels.items);
	buffer_release(&parser.text);
	return is_whole;
}
