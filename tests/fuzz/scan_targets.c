// The targets that go through the scanner, once as a file and once as a stream.
#include "base/text.h"
#include "elf/layout.h"
#include "model/snapshot.h"
#include "pe/layout.h"
#include "scan/learn/learn.h"
#include "scan/walk/visit.h"
#include "tests/fuzz/targets.h"

enum manner { AS_FILE = 0, AS_STREAM = 1, DEEP = 2, FILTERED = 4 };

static void check_shape(const struct host_file *file)
{
	size_t entries = 0;
	PROMISE(file->node->parent && text_ends_with(file->node->path, file->node->name));
	vector_each (container, &file->containers) {
		struct entry_span span = container_entries(file, container);
		PROMISE(container->section && container->first_entry == entries);
		entries += span.count;
		PROMISE(entries <= file->entries.count);
		vector_each (entry, &span) {
			PROMISE(container_of(file, entry) == container);
			PROMISE(!entry->broken || host_file_has_errors(file));
		}
	}
	PROMISE(entries == file->entries.count);
}

static void scan_input(struct bytes input, unsigned manner, struct scan *scan)
{
	struct scan_options options = {.reading = {.limits = DEFAULT_LIMITS, .threads = 1},
				       .will_decode = true,
				       .deep = manner & DEEP};
	struct store store = store_of_bytes(input);
	struct piecemeal pieces = piecemeal_of(input);
	AUTO_READER reader = reader_of_stream(piecemeal_pull, &pieces);
	options.reading.limits.entry_bytes = MIB;
	// With a filter, the links of an archive are followed too.
	const char *excluded[] = {"*.o"};
	if (manner & FILTERED)
		options.exclude = (word_list){excluded, COUNT_OF(excluded), 0};
	scan_one(manner & AS_STREAM ? NULL : &store, &reader, "input", &options, scan);
	vector_each (file, &scan->model.files)
		check_shape(file);
}

static bool describe_alike(const struct model *a, const struct model *b)
{
	AUTO_BUFFER first = {0};
	AUTO_BUFFER second = {0};
	snapshot_write(a, SNAPSHOT_KERNELS, &first);
	snapshot_write(b, SNAPSHOT_KERNELS, &second);
	return bytes_equal(buffer_view(&first), buffer_view(&second));
}

// A stream may have let the names of libraries pass.
static void forget_library_names(struct scan *scan)
{
	vector_each (file, &scan->model.files) {
		free(file->soname);
		file->soname = NULL;
		string_list_release(&file->needed);
	}
}

// A file knows from the start that it has containers, and so only sights a cubin that a stream
// parses and may find damaged.
static void forget_sightings(struct scan *scan)
{
	vector_each (file, &scan->model.files)
		file->has_unlisted_cubins = false;
}

static void check_snapshot_reads_back(const struct model *model)
{
	AUTO_BUFFER text = {0};
	AUTO_SCAN again = {0};
	snapshot_write(model, SNAPSHOT_KERNELS, &text);
	scan_input(buffer_view(&text), AS_FILE, &again);
	PROMISE(!model_has_errors(&again.model) && describe_alike(model, &again.model));
}

static void ask_for_everything(void *model, struct wants *wants)
{
	snapshot_wants(model, SNAPSHOT_KERNELS, wants);
}

// The two read different bytes, so one may meet damage that the other does not. When both pass,
// they must have found the same.
static void scan_both_ways(struct bytes input, unsigned manner, bool must_agree)
{
	AUTO_SCAN file = {0};
	AUTO_SCAN stream = {0};
	scan_input(input, AS_FILE | manner, &file);
	scan_input(input, AS_STREAM | manner, &stream);
	forget_sightings(&file);
	forget_sightings(&stream);
	if (input.size > MIB) {
		forget_library_names(&file);
		forget_library_names(&stream);
	}
	if (must_agree && !model_has_errors(&file.model) && !model_has_errors(&stream.model))
		PROMISE(describe_alike(&file.model, &stream.model));

	learn_and_ask(&stream, 1, ask_for_everything, &stream.model);
	if (!model_has_errors(&stream.model))
		check_snapshot_reads_back(&stream.model);
}

static struct content content_of(struct bytes input)
{
	struct source source = source_of_bytes(input);
	AUTO_READER reader = reader_of_source(&source);
	return content_recognise(&reader);
}

static bool is_package(struct bytes input, const char *format)
{
	const struct archive_format *package = content_of(input).archive;
	return package && text_equal(package->name, format);
}

void fuzz_container(struct bytes input)
{
	if (content_of(input).type == CONTENT_FATBIN)
		scan_both_ways(input, 0, true);
}

// A stream's first MiB is kept whole, so a small input never tests what happens after it. Some
// are therefore repeated further on, where one changed byte of an offset can point.
static void scan_host_file(struct bytes input)
{
	enum { SECOND_COPY_AT = 0x110000 };
	AUTO_BUFFER twice = {0};
	bool must_agree = bytes_find(input, ZIP_MAGIC) == NOT_FOUND; // see holds_zip()
	scan_both_ways(input, input.size % 4 == 1 ? DEEP : 0, must_agree);
	if (input.size % 16 != 2 || input.size > SECOND_COPY_AT)
		return;
	PROMISE(buffer_append(&twice, input) && buffer_resize(&twice, SECOND_COPY_AT));
	memset(twice.data + input.size, 0, SECOND_COPY_AT - input.size);
	PROMISE(buffer_append(&twice, input));
	scan_both_ways(buffer_view(&twice), 0, must_agree);
}

void fuzz_elf(struct bytes input)
{
	if (content_of(input).read_layout == elf_read_layout)
		scan_host_file(input);
}

void fuzz_pe(struct bytes input)
{
	if (content_of(input).read_layout == pe_read_layout)
		scan_host_file(input);
}

void fuzz_offload(struct bytes input)
{
	struct content content = content_of(input);
	if (content.type == CONTENT_BITCODE || content.type == CONTENT_NVVM_IR ||
	    (content.type == CONTENT_HOST && content.read_layout != elf_read_layout &&
	     content.read_layout != pe_read_layout))
		scan_both_ways(input, 0, true);
}

// A zip file is read by its index, and a stream by its members' own headers. They can differ.
static bool holds_zip(struct bytes input)
{
	return bytes_find(input, LITERAL("PK\5\6")) != NOT_FOUND;
}

void fuzz_ar(struct bytes input)
{
	if (is_package(input, "ar"))
		scan_both_ways(input, 0, !holds_zip(input));
}

void fuzz_package(struct bytes input)
{
	if (content_of(input).archive && !is_package(input, "ar"))
		scan_both_ways(input, input.size % 2 ? 0 : FILTERED, !holds_zip(input));
}

void snapshot_mend(struct bytes text, struct buffer *into)
{
	uint64_t checksum = 0;
	while (text.size) {
		struct bytes line = text_trim(bytes_split(&text, '\n'));
		if (!line.size || bytes_starts_with(line, LITERAL("end ")))
			continue;
		checksum = snapshot_checksum(checksum, line);
		buffer_append(into, line);
		buffer_add_char(into, '\n');
	}
	buffer_printf(into, "end %016llx\n", (unsigned long long)checksum);
}

void fuzz_snapshot(struct bytes input)
{
	AUTO_BUFFER mended = {0};
	AUTO_SCAN as_given = {0};
	AUTO_SCAN scan = {0};
	if (content_of(input).type != CONTENT_SNAPSHOT)
		return;
	scan_input(input, AS_STREAM, &as_given);
	snapshot_mend(input, &mended);
	scan_input(buffer_view(&mended), AS_FILE, &scan);
	if (!model_has_errors(&scan.model))
		check_snapshot_reads_back(&scan.model);
}
