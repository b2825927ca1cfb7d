#include <inttypes.h>

#include "base/new_file.h"
#include "base/text.h"
#include "cmd/session.h"
#include "scan/payload.h"
#include "view/json.h"
#include "view/units.h"

#define LONGEST_STEM 120

struct settings {
	const char *directory;
	bool force, verbose;
};

struct item {
	struct host_file *file;
	struct entry *entry;
	char *path;
	bool written;
	uint64_t size;
	struct error *fault; // in writing it
};

struct extraction {
	const struct settings *settings;
	VECTOR(struct item) items;
	struct names taken; // in lower case, for file systems that ignore it
	index_list copies;  // the last number that was appended to each of those
	size_t obfuscated;
	atomic_bool stopped;
};

static void extraction_release(struct extraction *extraction)
{
	vector_each (item, &extraction->items) {
		free(item->path);
		free(item->fault);
	}
	free(extraction->items.items);
	names_release(&extraction->taken);
	free(extraction->copies.items);
}

// Appends "-2", "-3" and so on until the name is a new one.
static void make_unique(struct extraction *extraction, struct buffer *name)
{
	AUTO_BUFFER lower = {0};
	size_t length = name->size;
	for (size_t i = 0; i < length; i++)
		buffer_add_char(&lower, to_lower(name->data[i]));
	const struct name *first = names_find(&extraction->taken, buffer_view(&lower));
	while (!names_add_new(&extraction->taken, buffer_view(&lower)) && first &&
	       !memory_ran_out()) {
		size_t copy = ++extraction->copies.items[first->number];
		name->size = lower.size = length;
		buffer_printf(name, "-%zu", copy);
		buffer_printf(&lower, "-%zu", copy);
	}
	vector_add(&extraction->copies, 1);
}

// Only letters, digits and a few marks of the file's name survive, so it cannot steer the path.
static void make_stem(struct extraction *extraction, const struct host_file *file,
		      struct buffer *stem)
{
	const char *name = host_file_name(file);
	name = text_equal(name, STANDARD_INPUT_NAME) || !*name ? "stdin" : name;
	for (size_t i = 0; name[i] && i < LONGEST_STEM; i++) {
		char c = name[i];
		bool is_mark = i && (c == '-' || c == '+' || (c == '.' && name[i - 1] != '.'));
		buffer_add_char(stem, is_letter(c) || is_digit(c) || is_mark ? c : '_');
	}
	make_unique(extraction, stem);
}

// Every entry is named, chosen or not, so that a name does not depend on the filters.
static void plan_file(struct extraction *extraction, const struct selection *selection,
		      struct host_file *file)
{
	AUTO_BUFFER stem = {0};
	AUTO_BUFFER name = {0};
	make_stem(extraction, file, &stem);
	vector_each (entry, &file->entries) {
		name.size = 0;
		buffer_printf(&name, "%s.%" PRIu32 ".%s", buffer_text(&stem), entry->container + 1,
			      target_name(entry->target).text);
		make_unique(extraction, &name);
		if (!selection_has(selection, entry->target) || entry->broken)
			continue;
		extraction->obfuscated += entry->obfuscated;
		if (entry->obfuscated)
			continue;
		buffer_printf(&name, ".%s", kind_of(entry->target.kind)->extension);
		struct item item = {.file = file, .entry = entry};
		item.path = path_join(extraction->settings->directory, buffer_text(&name));
		if (!item.path || !vector_add(&extraction->items, item))
			free(item.path);
	}
}

static bool write_item(void *context, struct payloads *payloads, size_t index, struct error *error)
{
	struct extraction *extraction = context;
	struct item *item = &extraction->items.items[index];
	struct bytes contents;
	struct error fault;
	if (extraction->stopped)
		return true;
	if (!payloads_contents(payloads, item->entry, &contents, error))
		return false;
	item->size = contents.size;
	item->written = new_file_write(item->path, contents,
				       extraction->settings->force ? NEW_FILE_REPLACE : 0, &fault);
	// A full disk would fail every other file in the same way.
	if (!item->written && !atomic_exchange(&extraction->stopped, true) &&
	    (item->fault = memory_array(1, sizeof(fault))))
		*item->fault = fault;
	return true;
}

static enum status write_all(struct session *session, struct inventory *inventory,
			     struct extraction *extraction)
{
	struct error error;
	vector_each (item, &extraction->items)
		if (!extraction->settings->force && file_exists(item->path))
			return session_fail(session,
					    "%s exists; nothing was written (--force replaces it)",
					    item->path);
	if (memory_ran_out() || !extraction->items.count)
		return STATUS_NO;
	if (!directory_create(extraction->settings->directory, &error))
		return session_fail(session, "%s: %s", extraction->settings->directory,
				    error.message);

	size_t next = 0;
	vector_each (file, &inventory->files) {
		AUTO_FREE index_list own = {0};
		for (; next < extraction->items.count && extraction->items.items[next].file == file;
		     next++)
			vector_add(&own, next);
		payloads_run(inventory, file, &own, ANY_ORDER, write_item, extraction);
	}
	vector_each (item, &extraction->items)
		if (item->fault)
			return session_fail(session, "%s: %s", item->path, item->fault->message);
	return STATUS_YES;
}

static void print_result(struct output *out, const struct extraction *extraction)
{
	uint64_t count = 0;
	uint64_t size = 0;
	vector_each (item, &extraction->items)
		if (item->written) {
			count++;
			size += item->size;
			if (extraction->settings->verbose)
				print_line(out, PLAIN, "%s", item->path);
		}
	if (count)
		print_line(out, PLAIN, "Wrote %s, %s, to %s", as_many(count, "file").text,
			   as_size(size).text, extraction->settings->directory);
}

static void write_result(struct output *out, const struct inventory *inventory,
			 const struct extraction *extraction)
{
	struct json json = json_start(out);
	json_array(&json, "extracted");
	vector_each (item, &extraction->items) {
		if (!item->written)
			continue;
		json_row(&json, NULL);
		json_string(&json, "output", item->path);
		json_string(&json, "path", item->file->path);
		json_number(&json, "container", item->entry->container + 1ULL);
		json_string(&json, "kind", kind_of(item->entry->target.kind)->name);
		json_string(&json, "target", target_name(item->entry->target).text);
		json_number(&json, "bytes", item->size);
		json_close(&json);
	}
	json_close(&json);
	json_number(&json, "opaque_entries", extraction->obfuscated);
	json_finish(&json, inventory, 1);
}

static enum status run(struct session *session, void *given)
{
	const struct settings *settings = given;
	AUTO_INVENTORY inventory = {0};
	AUTO(extraction_release) struct extraction extraction = {.settings = settings};
	if (!settings->directory || !*settings->directory)
		return session_misuse(session, "say where to write, as in -o cubins");
	session_scan(session, WITH_PAYLOADS, &inventory);
	vector_each (file, &inventory.files)
		if (file->entries.count)
			plan_file(&extraction, &session->selection, file);

	enum status status = write_all(session, &inventory, &extraction);
	if (session_wants_json(session))
		write_result(&session->out, &inventory, &extraction);
	else
		print_result(&session->out, &extraction);
	if (extraction.obfuscated)
		session_note(session, "passed over %s, which cannot be decoded",
			     as_many(extraction.obfuscated, "obfuscated entry").text);
	session_selects_nothing(session, &inventory);
	return session_conclude(session, &inventory, status);
}

const struct command extract_command = {
	.name = "extract",
	.summary = "write out cubins and PTX",
	.usage = "-o DIR [OPTION]... PATH...",
	.description =
		"Writes each entry, decompressed, as DIR/FILE.CONTAINER.TARGET.KIND: for example\n"
		"libtorch_cuda.so.12.sm_86.cubin. A file appears whole or not at all.",
	.examples =
		(const struct example[]){
			{"fatscope extract -o cubins --arch sm_86 torch.whl",
			 "one target's cubins"},
			{"fatscope extract -o ptx --kind ptx libtorch_cuda.so", "all the PTX"},
			{0},
		},
	.options =
		(const struct option[]){
			{"output", 'o', OPTION_TEXT, offsetof(struct settings, directory), "DIR",
			 "the folder to write to; it is created if need be", NULL},
			{"force", 'f', OPTION_FLAG, offsetof(struct settings, force), NULL,
			 "replace files that exist", NULL},
			{"verbose", 'v', OPTION_FLAG, offsetof(struct settings, verbose), NULL,
			 "print the name of each file", NULL},
			{0},
		},
	.settings_size = sizeof(struct settings),
	.takes = TAKES_OUTPUT | TAKES_INPUT | TAKES_FILTER,
	.run = run,
};
