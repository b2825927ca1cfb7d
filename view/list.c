#include "view/list.h"

#include <inttypes.h>

#include "fatbin/codec.h"
#include "view/out/json.h"
#include "view/out/table.h"
#include "view/out/units.h"
#include "view/words/problems.h"

static bool is_listed(const struct list_view *view, const struct host_file *file,
		      const struct entry *entry)
{
	return selection_has(view->selection, entry->target) &&
	       (!view->container || view->container == entry->container + 1ULL) &&
	       (!view->loadable || container_is_loadable(container_of(file, entry)));
}

static void add_notes(struct table *table, const struct container *container,
		      const struct entry *entry)
{
	AUTO_BUFFER notes = {0};
	if (kind_is_ptx_text(entry->target.kind))
		buffer_printf(&notes, ", ISA %u.%u", entry->major, entry->minor);
	if (!kind_is_known(entry->target.kind))
		buffer_printf(&notes, ", kind %#x", entry->target.kind);
	if (container->placement == PLACED_BARE)
		buffer_add(&notes, ", bare");
	else if (!container_is_loadable(container) || container_is_made_up(container))
		buffer_printf(&notes, ", %s", placement_name(container->placement));
	if (entry->group_bytes)
		buffer_add(&notes, ", joined");
	if (entry->obfuscated)
		buffer_add(&notes, ", obfuscated");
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
	table_columns(table, RIGHT, "CONTAINER");
	table_columns(table, LEFT, "TARGET", "KIND", "CODEC");
	table_columns(table, RIGHT, "STORED", "DECODED", "OFFSET");
	table_columns(table, LEFT, "SECTION", "");
}

static void print_list(const struct list_view *view, const struct model *model)
{
	struct output *out = &view->screen->out;
	bool first = true;
	vector_each (file, &model->files) {
		AUTO_TABLE table = table_start(out, 2);
		vector_each (entry, &file->entries) {
			if (!is_listed(view, file, entry))
				continue;
			if (!table.columns.count) {
				if (!first)
					print_blank_line(out);
				first = false;
				print_line(out, BOLD, "%s", file->node->path);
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

static void write_list(const struct list_view *view, const struct model *model)
{
	struct json json = json_start(&view->screen->out);
	json_each (&json, "files", file, &model->files) {
		json_file(&json, file);
		json_array(&json, "entries");
		vector_each (entry, &file->entries)
			if (is_listed(view, file, entry))
				write_entry(&json, file, entry);
		json_close(&json);
		json_close(&json);
	}
	json_finish(&json, model);
}

static bool lists_nothing(const struct list_view *view, const struct model *model)
{
	vector_each (file, &model->files)
		vector_each (entry, &file->entries)
			if (is_listed(view, file, entry))
				return false;
	return model_has_device_code(model);
}

void list_show(const struct list_view *view, const struct model *model)
{
	(screen_wants_json(view->screen) ? write_list : print_list)(view, model);
	if (!note_empty_selection(view->screen, view->selection, model) &&
	    lists_nothing(view, model))
		screen_note(view->screen, "no entry matches --container and --loadable");
}
