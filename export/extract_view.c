// What extract wrote, as text and as JSON.
#include "export/extract.h"
#include "view/out/json.h"
#include "view/out/units.h"

static void print_result(struct output *out, const struct extraction *extraction, bool verbose)
{
	uint64_t count = 0;
	uint64_t size = 0;
	vector_each (item, &extraction->items)
		if (item->written) {
			count++;
			size += item->size;
			if (verbose)
				print_line(out, PLAIN, "%s", item->path);
		}
	if (count)
		print_line(out, PLAIN, "Wrote %s, %s, to %s", as_many(count, "file").text,
			   as_size(size).text, extraction->directory);
}

static void write_result(struct output *out, const struct model *model,
			 const struct extraction *extraction)
{
	struct json json = json_start(out);
	json_each (&json, "extracted", item, &extraction->items) {
		if (!item->written)
			continue;
		json_row(&json, NULL);
		json_string(&json, "output", item->path);
		json_string(&json, "path", item->file->node->path);
		json_number(&json, "container", item->entry->container + 1ULL);
		json_string(&json, "kind", kind_of(item->entry->target.kind)->name);
		json_string(&json, "target", target_name(item->entry->target).text);
		json_number(&json, "bytes", item->size);
		json_close(&json);
	}
	json_number(&json, "opaque_entries", extraction->obfuscated);
	json_finish(&json, model);
}

void extraction_show(struct screen *screen, const struct model *model,
		     const struct extraction *extraction, bool verbose)
{
	if (screen_wants_json(screen))
		write_result(&screen->out, model, extraction);
	else
		print_result(&screen->out, extraction, verbose);
	if (extraction->obfuscated)
		screen_note(screen, "passed over %s, which cannot be decoded",
			    as_many(extraction->obfuscated, "obfuscated entry").text);
}
