#include <inttypes.h>

#include "cmd/session.h"
#include "fatbin/codec.h"
#include "view/json.h"
#include "view/table.h"
#include "view/units.h"

struct settings {
	uint64_t container;
	bool loadable;
};

struct listing {
	struct session *session;
	const struct settings *settings;
};

static bool is_listed(const struct listing *listing, const struct host_file *file,
		      const struct entry *entry)
{
	const struct settings *settings = listing->settings;
	return selection_has(&listing->session->selection, entry->target) &&
	       (!settings->container || settings->container == entry->container + 1ULL) &&
	       (!settings->loadable || container_is_loadable(container_of(file, entry)));
}

static void add_notes(struct table *table, const struct container *container,
		      const struct entry *entry)
{
	AUTO_BUFFER notes = {0};
	if (kind_is_ptx_text(entry->target.kind))
		buffer_printf(&notes, ", ISA %u.%u", entry->major, entry->minor);
	if (!kind_is_known(entry->target.kind))
		buffer_printf(&notes, ", kind %#x", entry->target.kind);
	if (container->placement == PLACED_RELOCATABLE || container->placement == PLACED_BARE)
		buffer_printf(&notes, ", %s", placement_name(container->placement));
	if (entry->group_bytes)
		buffer_add(&notes, ", joined");
	if (entry->obfuscated)
		buffer_add(&notes, ", opaque");
	if (entry->broken)
		buffer_add(&notes, ", unreadable");
	table_text(table, entry->broken ? BAD : DIM, notes.size ? buffer_text(&notes) + 2 : "");
}

static void add_row(struct table *table, const struct host_file *file, const struct entry *entry)
{
	const struct container *container = container_of(file, entry);
	table_cell(table, PLAIN, "%" PRIu32, entry->container + 1);
	table_text(table, BOLD, target_name(entry->target).text);
	table_text(table, entry->target.kind == KIND_CUBIN ? PLAIN : ACCENT,
		   kind_of(entry->target.kind)->label);
	table_text(table, PLAIN, codec_name(entry->codec));
	table_text(table, PLAIN, as_count(entry->stored_bytes).text);
	table_text(table, PLAIN, as_count(entry->decoded_bytes).text);
	table_cell(table, DIM, "0x%" PRIx64, entry->offset);
	table_text(table, DIM, *container->section ? container->section : "-");
	add_notes(table, container, entry);
}

static void start_table(struct table *table)
{
	table_column(table, "CONTAINER", RIGHT);
	table_column(table, "TARGET", LEFT);
	table_column(table, "KIND", LEFT);
	table_column(table, "CODEC", LEFT);
	table_column(table, "STORED", RIGHT);
	table_column(table, "DECODED", RIGHT);
	table_column(table, "OFFSET", RIGHT);
	table_column(table, "SECTION", LEFT);
	table_column(table, "", LEFT);
}

static void print_list(const struct listing *listing, const struct inventory *inventory)
{
	struct output *out = &listing->session->out;
	bool first = true;
	vector_each (file, &inventory->files) {
		AUTO_TABLE table = table_start(out, 2);
		vector_each (entry, &file->entries) {
			if (!is_listed(listing, file, entry))
				continue;
			if (!table.columns.count) {
				if (!first)
					print_blank_line(out);
				first = false;
				print_line(out, BOLD, "%s", file->path);
				start_table(&table);
			}
			add_row(&table, file, entry);
		}
	}
}

static void write_entry(struct json *json, const struct host_file *file, const struct entry *entry)
{
	const struct container *container = container_of(file, entry);
	json_row(json, NULL);
	json_number(json, "container", entry->container + 1ULL);
	json_string(json, "section", container->section);
	json_string(json, "placement", placement_name(container->placement));
	json_bool(json, "loadable", container_is_loadable(container));
	json_string(json, "kind", kind_of(entry->target.kind)->name);
	json_number(json, "kind_code", entry->target.kind);
	json_string(json, "target", target_name(entry->target).text);
	json_string(json, "compression", codec_name(entry->codec));
	json_bool(json, "opaque", entry->obfuscated);
	json_version(json, "ptx_isa", kind_is_ptx_text(entry->target.kind) ? entry_isa(entry) : 0);
	json_number(json, "offset", entry->offset);
	json_number(json, "stored_bytes", entry->stored_bytes);
	json_number(json, "decoded_bytes", entry->decoded_bytes);
	json_close(json);
}

static void write_list(const struct listing *listing, const struct inventory *inventory)
{
	struct json json = json_start(&listing->session->out);
	json_array(&json, "files");
	vector_each (file, &inventory->files) {
		json_file(&json, file);
		json_array(&json, "entries");
		vector_each (entry, &file->entries)
			if (is_listed(listing, file, entry))
				write_entry(&json, file, entry);
		json_close(&json);
		json_close(&json);
	}
	json_close(&json);
	json_finish(&json, inventory, 1);
}

static bool lists_nothing(const struct listing *listing, const struct inventory *inventory)
{
	vector_each (file, &inventory->files)
		vector_each (entry, &file->entries)
			if (is_listed(listing, file, entry))
				return false;
	return inventory_has_device_code(inventory);
}

static enum status run(struct session *session, void *settings)
{
	AUTO_INVENTORY inventory = {0};
	struct listing listing = {session, settings};
	session_scan(session, HEADERS_ONLY, &inventory);
	(session_wants_json(session) ? write_list : print_list)(&listing, &inventory);
	if (!session_selects_nothing(session, &inventory) && lists_nothing(&listing, &inventory))
		session_note(session, "no entry matches --container and --loadable");
	return session_conclude(session, &inventory, STATUS_YES);
}

const struct command list_command = {
	.name = "list",
	.summary = "every cubin, PTX and other entry",
	.usage = "[OPTION]... PATH...",
	.description = "One row for each entry, in file order. Only headers are read; nothing is\n"
		       "decompressed. Sizes are in bytes.",
	.examples =
		(const struct example[]){
			{"fatscope list --arch sm_86 libtorch_cuda.so",
			 "the cubins for one target"},
			{"fatscope list --kind ptx --json torch.whl", "all PTX, for a script"},
			{0},
		},
	.options =
		(const struct option[]){
			{"container", 0, OPTION_NUMBER, offsetof(struct settings, container), "N",
			 "only the Nth container of each file", NULL},
			{"loadable", 0, OPTION_FLAG, offsetof(struct settings, loadable), NULL,
			 "leave out relocatable containers", NULL},
			{0},
		},
	.settings_size = sizeof(struct settings),
	.takes = TAKES_OUTPUT | TAKES_INPUT | TAKES_FILTER,
	.run = run,
};
