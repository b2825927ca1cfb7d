#include "export/dump.h"

#include <inttypes.h>

#include "export/listing.h"
#include "scan/learn/learn.h"
#include "scan/learn/payload.h"
#include "view/dump_listings.h"
#include "view/out/json.h"

struct dump {
	struct screen *screen;
	struct scan *scan;
	const struct dump_request *request;
	bool *is_wanted; // by the number of a kernel's name; NULL without patterns
	struct json json;
	size_t shown;
	atomic_bool is_unheard; // the output has failed; on Windows, no signal ends us then
};

static bool wants_kernel(const void *context, struct bytes text)
{
	const struct dump *dump = context;
	const struct name *name = names_find(&dump->scan->model.kernel_names, text);
	return name && dump->is_wanted[name->number];
}

static void show(struct dump *dump, const struct host_file *file, const struct entry *entry,
		 struct bytes text)
{
	struct output *out = &dump->screen->out;
	if (screen_wants_json(dump->screen)) {
		json_object(&dump->json, NULL);
		json_number(&dump->json, "container", entry->container + 1ULL);
		json_string(&dump->json, "kind", kind_of(entry->target.kind)->name);
		json_string(&dump->json, "target", target_name(entry->target).text);
		json_bytes(&dump->json, "text", text);
		json_close(&dump->json);
	} else {
		if (dump->shown)
			print_blank_line(out);
		// A comment, so that dumped PTX can still be compiled.
		print_line(out, ACCENT, "// %s: container %" PRIu32 ", %s", file->node->path,
			   entry->container + 1, target_name(entry->target).text);
		print_verbatim(out, text);
	}
	dump->shown++;
	dump->is_unheard = out->write_error;
}

static bool shows_contents(const struct dump_request *request, const struct entry *entry)
{
	return entry_is_readable_code(entry) &&
	       (entry->target.kind == KIND_CUBIN ? request->elf || request->sass : request->ptx);
}

struct file_dump {
	struct dump *dump;
	const index_list *entries;
};

static bool add_headers(const struct file_dump *job, struct payloads *payloads,
			const struct entry *entry, struct buffer *into, struct error *error)
{
	AUTO_BUFFER header = {0};
	const struct entry *all = payloads->file->entries.items;
	size_t position = payloads->position;
	if (!payloads_header(payloads, entry, &header, error))
		return false;
	if (!position || all[job->entries->items[position - 1]].container != entry->container)
		dump_container_header(container_of(payloads->file, entry), into);
	dump_entry_header(entry, buffer_view(&header), into);
	return true;
}

static bool dump_entry(void *context, struct payloads *payloads, size_t index, struct error *error)
{
	const struct file_dump *job = context;
	const struct dump_request *request = job->dump->request;
	const struct entry *entry = &payloads->file->entries.items[index];
	AUTO_BUFFER text = {0};
	struct bytes contents = LITERAL("");
	if (job->dump->is_unheard)
		return true;
	if ((request->headers && !add_headers(job, payloads, entry, &text, error)) ||
	    (shows_contents(request, entry) &&
	     !payloads_contents(payloads, entry, &contents, error)))
		return false;

	struct kernel_filter filter = {job->dump->is_wanted ? wants_kernel : NULL, job->dump};
	bool made = true;
	if (contents.size && entry->target.kind == KIND_CUBIN)
		made = (!request->elf || dump_cubin(contents, &text, error)) &&
		       (!request->sass || listing_of_cubin(contents, filter, request->nvdisasm,
							   request->source, &text, error));
	else if (contents.size && job->dump->is_wanted)
		made = listing_of_ptx(contents, filter, true, &text, error);
	else if (text.size)
		buffer_append(&text, contents);
	if (!made)
		return false;
	payloads_wait_turn(payloads);
	show(job->dump, payloads->file, entry, text.size ? buffer_view(&text) : contents);
	return true;
}

static void choose_entries(const struct dump *dump, const struct host_file *file,
			   index_list *entries)
{
	const struct dump_request *request = dump->request;
	vector_each (entry, &file->entries) {
		const struct kernel_set *set = dump->is_wanted ? kernels_of(file, entry) : NULL;
		bool has_wanted = !dump->is_wanted;
		for (size_t i = 0; set && i < set->count; i++)
			has_wanted |= dump->is_wanted[set->items[i].name->number];
		if (has_wanted && selection_has(request->selection, entry->target) &&
		    image_is_chosen(file, entry, &request->platform) &&
		    (!request->container || request->container == entry->container + 1ULL) &&
		    (request->headers || shows_contents(request, entry)))
			vector_add(entries, (size_t)(entry - file->entries.items));
	}
}

static void ask_for_names(void *context, struct wants *wants)
{
	const struct dump *dump = context;
	vector_each (file, &dump->scan->model.files) {
		AUTO_FREE index_list entries = {0};
		choose_entries(dump, file, &entries);
		vector_each (index, &entries)
			want_kernels(wants, file, &file->entries.items[*index], WANT_NAMES);
	}
}

static void find_wanted_kernels(struct dump *dump)
{
	AUTO_DEMANGLER demangler = {.job = &dump->screen->demangling};
	learn_and_ask(dump->scan, 1, ask_for_names, dump);
	dump->is_wanted = memory_array(dump->scan->model.kernel_names.all.count, sizeof(bool));
	vector_each (name, &dump->scan->model.kernel_names.all)
		if (dump->is_wanted)
			dump->is_wanted[(*name)->number] =
				kernel_matches(&demangler, *name, &dump->request->patterns);
}

static void dump_files(struct dump *dump)
{
	bool as_json = screen_wants_json(dump->screen);
	if (as_json) {
		dump->json = json_start(&dump->screen->out);
		json_array(&dump->json, "files");
	}
	vector_each (file, &dump->scan->model.files) {
		AUTO_FREE index_list entries = {0};
		choose_entries(dump, file, &entries);
		if (as_json) {
			json_object(&dump->json, NULL);
			json_array(&dump->json, "entries");
		}
		payloads_run(dump->scan, file, &entries, TAKING_TURNS, dump_entry,
			     &(struct file_dump){dump, &entries});
		if (as_json) {
			json_close(&dump->json);
			json_file_keys(&dump->json, file);
			json_close(&dump->json);
		}
	}
	if (as_json) {
		json_close(&dump->json);
		json_finish(&dump->json, &dump->scan->model);
	}
}

size_t dump_entries(struct screen *screen, struct scan *scan, const struct dump_request *request)
{
	struct dump dump = {.screen = screen, .scan = scan, .request = request};
	if (request->patterns.count)
		find_wanted_kernels(&dump);
	dump_files(&dump);
	free(dump.is_wanted);
	return dump.shown;
}
