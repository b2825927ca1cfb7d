#include "export/cuobjdump/entry.h"

#include "base/new_file.h"
#include "base/text.h"
#include "export/cuobjdump/elf.h"
#include "export/cuobjdump/names.h"
#include "fatbin/ptx.h"
#include "jit/nvidia/nvdisasm.h"

// One entry's work. All but the writing is done before its turn comes.
struct task {
	struct cuobjdump_job *job;
	struct payloads *payloads;
	const struct cuobjdump_choice *choice;
	struct buffer header, name, stem;
	struct page page;
	struct bytes contents;	// to extract
	struct elf_image cubin; // whose functions' code is to be listed or extracted
	item_list missing;	// of the functions that were asked for
};

static void task_release(struct task *task)
{
	buffer_release(&task->header);
	buffer_release(&task->name);
	buffer_release(&task->stem);
	buffer_release(&task->page.text);
	elf_image_release(&task->cubin);
	free(task->missing.items);
}

// "all" means all only when it stands alone.
static bool matches(const item_list *patterns, struct bytes name)
{
	vector_each (pattern, patterns)
		if (bytes_find(name, *pattern) != NOT_FOUND)
			return true;
	return patterns->count == 1 && bytes_equal(patterns->items[0], LITERAL("all"));
}

static bool decode_cubin(struct task *task, struct bytes *bytes, struct elf_image *cubin,
			 struct cubin_resources *resources, struct error *error)
{
	if (!payloads_decode(task->payloads, task->choice->entry, bytes, error) ||
	    !cubin_open(*bytes, cubin, error))
		return false;
	if (cubin->extent > bytes->size)
		return fail_damaged(error, NO_OFFSET, "the cubin is cut short");
	return cubin_read_resources(cubin, resources, error);
}

// Damaged code is refused, not passed on.
static bool decode_checked(struct task *task, struct bytes *contents, struct error *error)
{
	const struct entry *entry = task->choice->entry;
	if (entry->target.kind == KIND_CUBIN) {
		AUTO_ELF_IMAGE cubin = {0};
		AUTO(cubin_resources_release) struct cubin_resources resources = {0};
		if (!decode_cubin(task, contents, &cubin, &resources, error))
			return false;
		// cuobjdump drops whatever follows the ELF file, such as padding.
		*contents = bytes_slice(*contents, 0, cubin_extent(&cubin));
		return true;
	}
	AUTO_PTX_MODULE module = {0};
	return payloads_contents(task->payloads, entry, contents, error) &&
	       (!kind_is_ptx_text(entry->target.kind) || ptx_read(*contents, &module, error));
}

static void name_entry(struct task *task)
{
	struct bytes identifier = bytes_until(entry_identifier(buffer_view(&task->header)), '\0');
	cuobjdump_entry_name(identifier.size ? identifier : bytes_of(task->job->stem_path),
			     identifier.size || task->choice->is_bare ? 0 : task->choice->number,
			     task->choice->entry->target, &task->name);
}

static void list_entry(struct task *task, const struct series *series)
{
	buffer_printf(&task->page.text, "%s file %4zu: ", series->label, task->choice->number);
	page_add_name(&task->page, buffer_view(&task->name));
	buffer_add_char(&task->page.text, '\n');
}

static bool extract_entry(struct task *task, const struct series *series, struct error *error)
{
	struct page *page = &task->page;
	struct target target = task->choice->entry->target;
	bool is_ptx = kind_is_ptx_text(target.kind);
	struct bytes contents;
	if (task->choice->entry->obfuscated ||
	    !matches(&series->patterns, buffer_view(&task->name)))
		return true;
	if (!decode_checked(task, &contents, error))
		return false;
	task->contents = contents;
	cuobjdump_make_file_name(&task->name);
	buffer_printf(&page->text, "Extracting %s file%s %4zu: ", series->label,
		      is_ptx ? " and ptxas options" : "", task->choice->number);
	page_add_name(page, buffer_view(&task->name));
	if (is_ptx)
		page_add_ptxas_options(page, buffer_view(&task->header),
				       cuobjdump_target_name(target).text);
	buffer_add_char(&page->text, '\n');
	return true;
}

static void find_missing(struct task *task, const struct cubin_resources *resources)
{
	vector_each (name, &task->job->functions) {
		bool found = false;
		vector_each (function, &resources->functions)
			found = found || bytes_equal(function->name, *name);
		if (!found)
			vector_add(&task->missing, *name);
	}
}

static bool dump_sass(struct task *task, struct bytes cubin, struct error *error)
{
	// With these, nvdisasm prints in cuobjdump's layout.
	static const char *const options[] = {"-pb", "-hex", "-novliw", NULL};
	const item_list *functions = &task->job->functions;
	AUTO_BUFFER disassembly = {0};
	buffer_printf(&task->page.text, "\n\tcode for %s\n",
		      cuobjdump_target_name(task->choice->entry->target).text);
	if (functions->count && task->missing.count == functions->count)
		return true;
	if (!nvdisasm_run(task->job->nvdisasm, cubin, options, &disassembly, error))
		return false;
	page_add_sass(&task->page, buffer_view(&disassembly), functions);
	return true;
}

static bool dump_cubin(struct task *task, struct error *error)
{
	const struct cuobjdump_settings *settings = task->job->settings;
	AUTO_ELF_IMAGE cubin = {0};
	AUTO(cubin_resources_release) struct cubin_resources resources = {0};
	struct bytes bytes;
	if (!settings->elf && !settings->resources && !settings->sass && !settings->symbols)
		return true;
	if (!decode_cubin(task, &bytes, &cubin, &resources, error))
		return false;
	if (settings->elf && !page_add_elf(&task->page, &cubin, &resources, error))
		return false;
	if (settings->resources || settings->sass)
		find_missing(task, &resources);
	if (settings->resources)
		page_add_resources(&task->page, &cubin, &resources, &task->job->functions);
	if (settings->sass && !dump_sass(task, bytes, error))
		return false;
	if (settings->symbols)
		page_add_symbols(&task->page, &cubin);
	return true;
}

// The inventory has only the members of a group. The group's own header comes before their table.
static bool dump_group_header(struct task *task, struct error *error)
{
	const struct entry *member = task->choice->entry;
	const struct container *container = container_of(task->payloads->file, member);
	struct source whole =
		source_slice(&task->payloads->store, container->kept_at, container->size);
	uint8_t bytes[ENTRY_HEADER_BYTES];
	struct bytes header = {bytes, sizeof(bytes)};
	for (uint64_t at = CONTAINER_HEADER_BYTES; at < member->offset - container->offset;) {
		if (!source_read(&whole, at, bytes, sizeof(bytes), error))
			return false;
		struct entry_header fields = entry_header_read(header);
		at = saturating_add(at + MAX(fields.header_bytes, sizeof(bytes)),
				    fields.stored_bytes);
		if (at > member->offset - container->offset)
			page_add_header(&task->page, header, "");
	}
	return true;
}

static bool dump_entry(struct task *task, struct error *error)
{
	const struct entry *entry = task->choice->entry;
	const char *indent = entry->group_bytes ? "\t" : "";
	struct bytes text;
	if (task->choice->opens_group && !dump_group_header(task, error))
		return false;
	if (task->header.size)
		page_add_header(&task->page, buffer_view(&task->header), indent);
	if (!entry_is_readable_code(entry))
		return true;
	if (entry->target.kind == KIND_CUBIN)
		return dump_cubin(task, error);
	if (!task->job->settings->ptx)
		return true;
	if (!decode_checked(task, &text, error))
		return false;
	buffer_add(&task->page.text, indent);
	page_add_lines(&task->page, text);
	buffer_add_char(&task->page.text, '\n');
	return true;
}

// The functions are numbered through the file, so they get their lines only in turn.
static bool open_for_text(struct task *task, struct error *error)
{
	AUTO(cubin_resources_release) struct cubin_resources resources = {0};
	struct bytes source = bytes_until(entry_identifier(buffer_view(&task->header)), '\0');
	struct bytes bytes;
	if (!source.size)
		source = bytes_of(task->choice->is_bare ? task->job->stem_path : "x");
	cuobjdump_entry_name(source, 0, task->choice->entry->target, &task->stem);
	size_t ending =
		strlen("..cubin") + strlen(cuobjdump_target_name(task->choice->entry->target).text);
	task->stem.size -= MIN(task->stem.size, ending);
	if (decode_cubin(task, &bytes, &task->cubin, &resources, error))
		return true;
	elf_image_release(&task->cubin);
	return false;
}

static bool prepare_task(struct task *task, struct error *error)
{
	const struct entry *entry = task->choice->entry;
	const struct series *series = cuobjdump_series_of(task->job, entry);
	if (!payloads_header(task->payloads, entry, &task->header, error))
		return false;
	if (task->job->mode == MODE_DUMP)
		return dump_entry(task, error);
	if (task->job->text.is_wanted && entry->target.kind == KIND_CUBIN)
		return entry->obfuscated || open_for_text(task, error);
	if (!series || !series->is_wanted)
		return true;
	name_entry(task);
	if (task->job->mode == MODE_EXTRACT)
		return extract_entry(task, series, error);
	list_entry(task, series);
	return true;
}

static bool write_file(struct task *task, struct error *error)
{
	const struct store *input = &task->payloads->file->origin->store;
	const char *name = buffer_text(&task->name);
	struct file_status status;
	if (memory_ran_out())
		return fail_memory(error);
	if (store_path(input) && file_status(name, &status, NULL, error) &&
	    status.device == input->status.device && status.inode == input->status.inode)
		return fail_usage(error, "it is the input");
	return new_file_write(name, task->contents, NEW_FILE_REPLACE, error);
}

static bool deliver_file(struct task *task)
{
	struct error error;
	if (write_file(task, &error))
		return true;
	cuobjdump_say(task->job->screen, "fatal", "Could not write '%s': %s",
		      buffer_text(&task->name), error.message);
	task->job->stopped = true;
	return false;
}

// "x-FUNCTION.sm_80.elf.bin". One too long for a file becomes "x-_ZN6thru-2.sm_80.elf.bin".
static void name_text(struct task *task, struct bytes function)
{
	enum { LONGEST_NAME = 255, SHORT_PART = 8 };
	struct bytes stem = buffer_view(&task->stem);
	AUTO_BUFFER ending = {0};
	buffer_printf(&ending, ".%s.elf.bin",
		      cuobjdump_target_name(task->choice->entry->target).text);
	bool is_long = stem.size + 1 + function.size + ending.size > LONGEST_NAME;
	task->name.size = 0;
	buffer_append(&task->name, bytes_slice(stem, 0, is_long ? SHORT_PART : stem.size));
	buffer_add_char(&task->name, '-');
	buffer_append(&task->name, bytes_slice(function, 0, is_long ? SHORT_PART : function.size));
	if (is_long)
		buffer_printf(&task->name, "-%zu", task->job->text.count);
	buffer_append(&task->name, buffer_view(&ending));
}

static bool deliver_text(struct task *task)
{
	struct series *series = &task->job->text;
	bool extracts = task->job->mode == MODE_EXTRACT;
	vector_each (section, &task->cubin.sections) {
		struct bytes function = section->name;
		if (!bytes_take(&function, ".text."))
			continue;
		series->count++;
		name_text(task, function);
		if (extracts && !matches(&series->patterns, buffer_view(&task->name)))
			continue;
		if (extracts) {
			for (size_t at = 0; at < task->name.size; at++)
				task->name.data[at] =
					task->name.data[at] == '/' ? '_' : task->name.data[at];
			cuobjdump_make_file_name(&task->name);
			task->contents = section->contents;
			if (!deliver_file(task))
				return false;
		}
		buffer_printf(&task->page.text,
			      "%sSASS text section %zu : ", extracts ? "Extracting " : "",
			      series->count);
		page_add_name(&task->page, buffer_view(&task->name));
		buffer_add_char(&task->page.text, '\n');
	}
	return true;
}

// In turn, so that of two entries with one name the later is kept.
static void deliver(struct task *task)
{
	struct cuobjdump_job *job = task->job;
	struct screen *screen = job->screen;
	if (!(task->contents.data ? deliver_file(task) : deliver_text(task)))
		return;
	output_raw(&screen->out, buffer_view(&task->page.text));
	if (task->choice->entry->obfuscated)
		cuobjdump_say(screen, "warning",
			      "Can't deobfuscate entry '%s' without obfuscation key",
			      job->shown_path);
	vector_each (name, &task->missing)
		cuobjdump_say(screen, "warning", "Function listed in --function '%.*s' not found",
			      (int)name->size, name->data);
	if (screen->out.write_error)
		job->stopped = true;
}

bool cuobjdump_show_entry(struct cuobjdump_job *job, struct payloads *payloads,
			  const struct cuobjdump_choice *choice, struct error *error)
{
	AUTO(task_release)
	struct task task = {
		.job = job, .payloads = payloads, .choice = choice, .page.unicode = job->unicode};
	bool sound = job->stopped || prepare_task(&task, error);
	payloads_wait_turn(payloads);
	if (!job->stopped)
		deliver(&task);
	return sound;
}
