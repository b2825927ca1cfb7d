#include "view/dump_listings.h"

#include <inttypes.h>

#include "cmd/session.h"
#include "fatbin/cubin.h"
#include "fatbin/ptx.h"
#include "jit/nvdisasm.h"
#include "scan/kernels.h"
#include "view/json.h"
#include "view/names.h"

struct settings {
	bool headers, ptx, elf, sass;
	word_list patterns;
	uint64_t container;
	const char *nvdisasm;
};

struct dump {
	struct session *session;
	const struct settings *settings;
	struct inventory inventory;
	char *nvdisasm;
	bool *is_wanted; // by the number of a kernel's name; NULL without --kernel
	struct json json;
	size_t shown;
};

static void dump_release(struct dump *dump)
{
	free(dump->nvdisasm);
	free(dump->is_wanted);
	inventory_release(&dump->inventory);
}

static bool wants_kernel(const struct dump *dump, struct bytes text)
{
	const struct name *name = names_find(&dump->inventory.kernel_names, text);
	return name && dump->is_wanted[name->number];
}

static bool add_ptx_kernels(const struct dump *dump, struct bytes text, struct buffer *into,
			    struct error *error)
{
	AUTO_PTX_MODULE module = {0};
	if (!ptx_read(text, &module, error))
		return false;
	buffer_append(into,
		      bytes_from(module.header, bytes_find(module.header, LITERAL(".version"))));
	vector_each (kernel, &module.kernels)
		if (wants_kernel(dump, kernel->name)) {
			buffer_add(into, "\n\n");
			buffer_append(into, kernel->text);
		}
	buffer_add(into, "\n");
	return true;
}

static bool add_sass(const struct dump *dump, struct bytes bytes, struct buffer *into,
		     struct error *error)
{
	AUTO_ELF_IMAGE cubin = {0};
	AUTO(cubin_resources_release) struct cubin_resources resources = {0};
	AUTO_BUFFER symbols = {0};
	AUTO_BUFFER text = {0};
	if (!cubin_open(bytes, &cubin, error) || !cubin_read_resources(&cubin, &resources, error))
		return false;
	vector_each (function, &resources.functions)
		if (dump->is_wanted && wants_kernel(dump, function->name))
			buffer_printf(&symbols, "%s%" PRIu32, symbols.size ? "," : "",
				      function->symbol);
	const char *const options[] = {"--print-code",
				       symbols.size ? "--cuda-function-index" : NULL,
				       buffer_text(&symbols), NULL};
	return nvdisasm_run(dump->nvdisasm, bytes, options, &text, error) &&
	       (buffer_append(into, buffer_view(&text)) || fail_memory(error));
}

static void show(struct dump *dump, const struct host_file *file, const struct entry *entry,
		 struct bytes text)
{
	struct output *out = &dump->session->out;
	if (session_wants_json(dump->session)) {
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
		print_line(out, ACCENT, "// %s: container %" PRIu32 ", %s", file->path,
			   entry->container + 1, target_name(entry->target).text);
		print_verbatim(out, text);
	}
	dump->shown++;
}

static bool shows_contents(const struct settings *settings, const struct entry *entry)
{
	return entry_is_readable_code(entry) &&
	       (entry->target.kind == KIND_CUBIN ? settings->elf || settings->sass : settings->ptx);
}

struct file_dump {
	struct dump *dump;
	const index_list *entries;
};

static bool add_headers(const struct file_dump *job, struct payloads *payloads, struct entry *entry,
			struct buffer *into, struct error *error)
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
	const struct settings *settings = job->dump->settings;
	struct entry *entry = &payloads->file->entries.items[index];
	AUTO_BUFFER text = {0};
	struct bytes contents = LITERAL("");
	if ((settings->headers && !add_headers(job, payloads, entry, &text, error)) ||
	    (shows_contents(settings, entry) &&
	     !payloads_contents(payloads, entry, &contents, error)))
		return false;

	bool made = true;
	if (contents.size && entry->target.kind == KIND_CUBIN)
		made = (!settings->elf || dump_cubin(contents, &text, error)) &&
		       (!settings->sass || add_sass(job->dump, contents, &text, error));
	else if (contents.size && job->dump->is_wanted)
		made = add_ptx_kernels(job->dump, contents, &text, error);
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
	const struct settings *settings = dump->settings;
	vector_each (entry, &file->entries) {
		const struct kernel_set *set = dump->is_wanted ? kernels_of(file, entry) : NULL;
		bool has_wanted = !dump->is_wanted;
		for (size_t i = 0; set && i < set->count; i++)
			has_wanted |= dump->is_wanted[set->items[i].name->number];
		if (has_wanted && selection_has(&dump->session->selection, entry->target) &&
		    (!settings->container || settings->container == entry->container + 1ULL) &&
		    (settings->headers || shows_contents(settings, entry)))
			vector_add(entries, (size_t)(entry - file->entries.items));
	}
}

static void find_wanted_kernels(struct dump *dump)
{
	AUTO_DEMANGLER demangler = {.session = dump->session};
	vector_each (file, &dump->inventory.files) {
		AUTO_FREE index_list entries = {0};
		choose_entries(dump, file, &entries);
		kernels_load(&dump->inventory, file, &entries, DETAIL_NAMES);
	}
	dump->is_wanted = memory_array(dump->inventory.kernel_names.all.count, sizeof(bool));
	vector_each (name, &dump->inventory.kernel_names.all)
		if (dump->is_wanted)
			dump->is_wanted[(*name)->number] =
				kernel_matches(&demangler, *name, &dump->settings->patterns);
}

static void dump_files(struct dump *dump)
{
	bool as_json = session_wants_json(dump->session);
	if (as_json) {
		dump->json = json_start(&dump->session->out);
		json_array(&dump->json, "files");
	}
	vector_each (file, &dump->inventory.files) {
		AUTO_FREE index_list entries = {0};
		choose_entries(dump, file, &entries);
		if (as_json) {
			json_object(&dump->json, NULL);
			json_array(&dump->json, "entries");
		}
		payloads_run(&dump->inventory, file, &entries, TAKING_TURNS, dump_entry,
			     &(struct file_dump){dump, &entries});
		if (as_json) {
			json_close(&dump->json);
			json_file_keys(&dump->json, file);
			json_close(&dump->json);
		}
	}
	if (as_json) {
		json_close(&dump->json);
		json_finish(&dump->json, &dump->inventory, 1);
	}
}

static enum status run(struct session *session, void *given)
{
	const struct settings *settings = given;
	AUTO(dump_release) struct dump dump = {.session = session, .settings = settings};
	struct error error;
	if (!settings->headers && !settings->ptx && !settings->elf && !settings->sass)
		return session_misuse(session,
				      "say what to dump: --ptx, --headers, --elf or --sass");
	if (settings->sass && !(dump.nvdisasm = nvdisasm_find(settings->nvdisasm, &error))) {
		session_note(session, "%s", error.message);
		return STATUS_CANNOT_TELL;
	}

	// With only PTX to show, sm_75 can only mean its PTX.
	if (!settings->headers && !settings->elf && !settings->sass) {
		session->selection.targets.count = 0;
		session_parse_targets(&session->shared.arch, NULL, true,
				      &session->selection.targets, &error);
	}
	session_scan(session, WITH_PAYLOADS, &dump.inventory);
	if (settings->patterns.count)
		find_wanted_kernels(&dump);
	dump_files(&dump);
	if (!dump.shown && inventory_has_device_code(&dump.inventory) &&
	    !inventory_has_errors(&dump.inventory) &&
	    !session_selects_nothing(session, &dump.inventory))
		session_note(session, "there is no such %s to dump",
			     settings->patterns.count ? "kernel" : "entry");
	return session_conclude(session, &dump.inventory, dump.shown ? STATUS_YES : STATUS_NO);
}

#define AT(field) offsetof(struct settings, field)

const struct command dump_command = {
	.name = "dump",
	.summary = "print PTX, headers, a cubin's tables, or its SASS",
	.usage = "--ptx|--headers|--elf|--sass [OPTION]... PATH...",
	.description = "Prints each chosen entry after a comment line that names it. --sass runs\n"
		       "NVIDIA's nvdisasm, which must know the target: CUDA 13's starts at sm_75.",
	.examples =
		(const struct example[]){
			{"fatscope dump --ptx --kernel scale libtorch_cuda.so",
			 "the PTX of some kernels"},
			{"fatscope dump --headers --container 1 libtorch_cuda.so",
			 "one container, field by field"},
			{"fatscope dump --sass --arch sm_86 --kernel scale libtorch_cuda.so",
			 "machine code"},
			{0},
		},
	.options =
		(const struct option[]){
			{"ptx", 0, OPTION_FLAG, AT(ptx), NULL, "PTX text", NULL},
			{"headers", 0, OPTION_FLAG, AT(headers), NULL,
			 "container and entry headers", NULL},
			{"elf", 0, OPTION_FLAG, AT(elf), NULL,
			 "each cubin's sections, symbols and attributes", NULL},
			{"sass", 0, OPTION_FLAG, AT(sass), NULL, "each cubin's disassembly", NULL},
			{"kernel", 'k', OPTION_LIST, AT(patterns), "PATTERN",
			 "a part of either form of the name, or a wildcard", NULL},
			{"container", 0, OPTION_NUMBER, AT(container), "N",
			 "only the Nth container of each file", NULL},
			{"nvdisasm", 0, OPTION_TEXT, AT(nvdisasm), "FILE",
			 "the disassembler to run", NULL},
			{0},
		},
	.settings_size = sizeof(struct settings),
	.takes = TAKES_OUTPUT | TAKES_INPUT | TAKES_FILTER | TAKES_NAMES,
	.run = run,
};
