#include "scan/kernels.h"

#include <inttypes.h>

#include "cmd/session.h"
#include "fatbin/cubin.h"
#include "view/json.h"
#include "view/names.h"
#include "view/table.h"
#include "view/units.h"

// Cut shorter than this, the instantiations of a template all look the same.
#define TELLING_NAME_WIDTH 40

enum order { BY_FILE, BY_NAME, BY_CODE, BY_REGISTERS, BY_SHARED, BY_STACK, BY_CONSTANT };

struct settings {
	word_list patterns, missing;
	unsigned order;
	uint64_t top;
	bool names_only, mangled;
};

struct row {
	const struct host_file *file;
	const struct entry *entry;
	const struct kernel *kernel;
	const char *label; // when sorting by name
	uint64_t weight;   // when sorting by a number
	size_t position;
};

struct listing {
	struct session *session;
	const struct settings *settings;
	struct inventory inventory;
	struct demangler demangler;
	target_list missing;
	bool cannot_tell; // what that target lacks, in some file
	VECTOR(struct row) rows;
	// By the number of a name.
	enum match { UNTRIED, MATCHES, DIFFERS } * matches;
	size_t *hidden_in; // the last file, plus one, where it must not be listed (again)
};

static void listing_release(struct listing *listing)
{
	demangler_release(&listing->demangler);
	free(listing->missing.items);
	free(listing->rows.items);
	free(listing->matches);
	free(listing->hidden_in);
	inventory_release(&listing->inventory);
}

static bool is_missing_target(const struct listing *listing, const struct entry *entry)
{
	return target_list_has(&listing->missing, entry->target);
}

static bool is_compared(const struct listing *listing, const struct host_file *file,
			const struct entry *entry)
{
	return !listing->missing.count || container_is_loadable(container_of(file, entry)) ||
	       !host_file_has_loadable(file);
}

static void load(struct listing *listing)
{
	vector_each (file, &listing->inventory.files) {
		AUTO_FREE index_list entries = {0};
		vector_each (entry, &file->entries)
			if (selection_has(&listing->session->selection, entry->target) ||
			    is_missing_target(listing, entry))
				vector_add(&entries, (size_t)(entry - file->entries.items));
		kernels_load(&listing->inventory, file, &entries,
			     listing->settings->names_only ? DETAIL_NAMES : DETAIL_RESOURCES);
	}
	if (!listing->settings->top || listing->settings->patterns.count)
		demangler_prepare(&listing->demangler, &listing->inventory);
}

static bool matches(struct listing *listing, const struct name *name)
{
	enum match *match = &listing->matches[name->number];
	if (*match == UNTRIED)
		*match = kernel_matches(&listing->demangler, name, &listing->settings->patterns)
				 ? MATCHES
				 : DIFFERS;
	return *match == MATCHES;
}

static uint64_t weight_of(const struct kernel *kernel, enum order order)
{
	return order == BY_CODE	       ? kernel->code_bytes
	       : order == BY_REGISTERS ? kernel->registers
	       : order == BY_SHARED    ? kernel->shared_bytes
	       : order == BY_STACK     ? kernel->stack_bytes
	       : order == BY_CONSTANT  ? kernel->constant_bytes
				       : 0;
}

// False if an entry of that target was not read: its kernels would all look missing.
static bool hide_those_present(struct listing *listing, const struct host_file *file, size_t mark)
{
	vector_each (entry, &file->entries) {
		if (!is_missing_target(listing, entry) || !is_compared(listing, file, entry))
			continue;
		const struct kernel_set *set = kernels_of(file, entry);
		if (!set)
			return false;
		vector_each (kernel, set)
			listing->hidden_in[kernel->name->number] = mark;
	}
	return true;
}

static void collect_file(struct listing *listing, const struct host_file *file, enum order order)
{
	size_t mark = (size_t)(file - listing->inventory.files.items) + 1;
	bool once_each = listing->settings->names_only || listing->missing.count;
	if (!hide_those_present(listing, file, mark)) {
		listing->cannot_tell = true;
		return;
	}
	vector_each (entry, &file->entries) {
		const struct kernel_set *set = kernels_of(file, entry);
		if (!set || !selection_has(&listing->session->selection, entry->target) ||
		    !is_compared(listing, file, entry))
			continue;
		vector_each (kernel, set) {
			size_t *hidden_in = &listing->hidden_in[kernel->name->number];
			if (*hidden_in == mark || !matches(listing, kernel->name))
				continue;
			*hidden_in = once_each ? mark : 0;
			struct row row = {file,
					  entry,
					  kernel,
					  "",
					  weight_of(kernel, order),
					  listing->rows.count};
			if (order == BY_NAME)
				row.label = demangled(&listing->demangler, kernel->name);
			vector_add(&listing->rows, row);
		}
	}
}

static int compare_rows(const void *a, const void *b)
{
	const struct row *left = a;
	const struct row *right = b;
	if (left->weight != right->weight)
		return COMPARE(right->weight, left->weight);
	int by_label = left->label == right->label ? 0 : strcmp(left->label, right->label);
	return by_label ? by_label : COMPARE(left->position, right->position);
}

static int compare_within_files(const void *a, const void *b)
{
	const struct row *left = a;
	const struct row *right = b;
	return left->file != right->file ? COMPARE(left->file, right->file) : compare_rows(a, b);
}

static void collect(struct listing *listing)
{
	const struct settings *settings = listing->settings;
	enum order order = settings->order == BY_FILE && settings->top && !settings->names_only
				   ? BY_CODE
				   : settings->order;
	size_t names = listing->inventory.kernel_names.all.count;
	listing->matches = memory_array(names, sizeof(*listing->matches));
	listing->hidden_in = memory_array(names, sizeof(*listing->hidden_in));
	if (!listing->matches || !listing->hidden_in)
		return;
	vector_each (file, &listing->inventory.files)
		collect_file(listing, file, order);

	if (settings->top) {
		vector_sort(&listing->rows, compare_rows);
		listing->rows.count = (size_t)MIN(listing->rows.count, settings->top);
	}
	if (order != BY_FILE)
		vector_sort(&listing->rows, compare_within_files);
}

static void start_table(const struct listing *listing, struct table *table)
{
	// Wide enough for any real value, so that the room for names is known from the start.
	static const char *const titles[] = {"REGS", " SHARED", "  STACK", " CONST", "     CODE"};
	if (!listing->settings->names_only) {
		table_column(table, listing->missing.count ? "FOUND IN   " : "TARGET     ", LEFT);
		array_each (title, titles)
			table_column(table, *title, RIGHT);
	}
	table_column(table, listing->settings->names_only ? "" : "KERNEL", LEFT);
	table_want_room(table, TELLING_NAME_WIDTH);
}

static void add_number(struct table *table, bool known, uint32_t number)
{
	table_text(table, known && number ? PLAIN : DIM, known ? as_count(number).text : "-");
}

static void add_row(struct listing *listing, struct table *table, const struct row *row)
{
	const struct kernel *kernel = row->kernel;
	bool is_cubin = row->entry->target.kind == KIND_CUBIN;
	if (!listing->settings->names_only) {
		table_text(table, is_cubin ? PLAIN : ACCENT, target_name(row->entry->target).text);
		add_number(table, is_cubin, kernel->registers);
		add_number(table, is_cubin, kernel->shared_bytes);
		if (kernel->stack_bytes == STACK_UNKNOWN)
			table_text(table, DOUBTFUL, "unknown");
		else
			add_number(table, is_cubin, kernel->stack_bytes);
		add_number(table, is_cubin, kernel->constant_bytes);
		add_number(table, true, kernel->code_bytes);
	}
	table_text(table, PLAIN,
		   listing->settings->mangled ? kernel->name->text
					      : demangled_to_fit(&listing->demangler, kernel->name,
								 table_room(table)));
}

static void print_rows(struct listing *listing)
{
	struct output *out = &listing->session->out;
	// One file's names come bare, for sort, grep and comm.
	bool bare = listing->settings->names_only && listing->inventory.files.count == 1;
	AUTO_TABLE table = table_start(out, bare ? 0 : 2);
	vector_each (row, &listing->rows) {
		if (row == listing->rows.items || row->file != row[-1].file) {
			table_finish(&table);
			if (row != listing->rows.items)
				print_blank_line(out);
			if (!bare)
				print_line(out, BOLD, "%s", row->file->path);
			start_table(listing, &table);
		}
		add_row(listing, &table, row);
	}
}

static void write_row(struct listing *listing, struct json *json, const struct row *row)
{
	const struct kernel *kernel = row->kernel;
	const struct container *container = container_of(row->file, row->entry);
	json_row(json, NULL);
	json_bytes(json, "name", name_bytes(kernel->name));
	json_string(json, "demangled", demangled(&listing->demangler, kernel->name));
	json_string(json, "target", target_name(row->entry->target).text);
	json_number(json, "container", row->entry->container + 1ULL);
	json_string(json, "section", container->section);
	json_bool(json, "loadable", container_is_loadable(container));
	json_resources(json, listing->settings->names_only ? NULL : kernel, row->entry->target);
	json_close(json);
}

static void write_rows(struct listing *listing)
{
	struct json json = json_start(&listing->session->out);
	size_t next = 0;
	json_array(&json, "files");
	vector_each (file, &listing->inventory.files) {
		json_file(&json, file);
		json_array(&json, "kernels");
		for (; next < listing->rows.count && listing->rows.items[next].file == file; next++)
			write_row(listing, &json, &listing->rows.items[next]);
		json_close(&json);
		json_close(&json);
	}
	json_close(&json);
	json_finish(&json, &listing->inventory, 1);
}

static void remark(struct listing *listing)
{
	size_t obfuscated = 0;
	vector_each (file, &listing->inventory.files)
		vector_each (entry, &file->entries)
			obfuscated += !entry_is_readable_code(entry) && !entry->broken &&
				      selection_has(&listing->session->selection, entry->target);
	if (obfuscated)
		session_note(listing->session,
			     "cannot look into %s: obfuscated, or neither cubin nor PTX",
			     as_many(obfuscated, "entry").text);
	if (listing->cannot_tell)
		session_note(listing->session,
			     "cannot tell what is missing: part of %s was not read",
			     target_name(listing->missing.items[0]).text);
	else if (!listing->rows.count && inventory_has_device_code(&listing->inventory) &&
		 !inventory_has_errors(&listing->inventory) &&
		 !session_selects_nothing(listing->session, &listing->inventory))
		session_note(listing->session, "no kernel %s",
			     listing->missing.count		 ? "is missing"
			     : listing->settings->patterns.count ? "matches"
								 : "was found");
}

static enum status run(struct session *session, void *given)
{
	const struct settings *settings = given;
	AUTO(listing_release)
	struct listing listing = {
		.session = session, .settings = settings, .demangler.session = session};
	struct error error;
	if (!session_parse_targets(&settings->missing, NULL, false, &listing.missing, &error))
		return session_misuse(session, "%s", error.message);
	if (listing.missing.count > 1)
		return session_misuse(session,
				      "--missing takes one target, such as sm_75 or compute_75");
	if (settings->names_only && settings->order > BY_NAME)
		return session_misuse(session, "--names reads no numbers to sort by");

	session_scan(session, WITH_PAYLOADS, &listing.inventory);
	load(&listing);
	collect(&listing);
	(session_wants_json(session) ? write_rows : print_rows)(&listing);
	remark(&listing);
	return session_conclude(session, &listing.inventory,
				listing.cannot_tell ? STATUS_CANNOT_TELL : STATUS_YES);
}

#define AT(field) offsetof(struct settings, field)

const struct command kernels_command = {
	.name = "kernels",
	.summary = "each kernel, with its registers, memory and code size",
	.usage = "[OPTION]... PATH...",
	.description =
		"One row for each kernel of each cubin and PTX entry. Sizes are in bytes; for\n"
		"PTX, CODE is the length of the text. Names are shortened on a terminal only.",
	.examples =
		(const struct example[]){
			{"fatscope kernels --arch sm_86 --top 10 libtorch_cuda.so",
			 "the ten largest"},
			{"fatscope kernels --kernel scale --sort registers libtorch_cuda.so",
			 "some of them, hungriest first"},
			{"fatscope kernels --missing sm_75 libtorch_cuda.so",
			 "what does sm_75 lack?"},
			{0},
		},
	.options =
		(const struct option[]){
			{"kernel", 'k', OPTION_LIST, AT(patterns), "PATTERN",
			 "a part of either form of the name, or a wildcard", NULL},
			{"missing", 0, OPTION_LIST, AT(missing), "TARGET",
			 "kernels that other targets have and this one lacks", NULL},
			{"sort", 0, OPTION_CHOICE, AT(order),
			 "file|name|code|registers|shared|stack|constant",
			 "numbers sort largest first", NULL},
			{"top", 0, OPTION_NUMBER, AT(top), "N",
			 "only the first N; by code unless --sort says", NULL},
			{"names", 0, OPTION_FLAG, AT(names_only), NULL,
			 "each name once, without numbers; several times faster", NULL},
			{"mangled", 0, OPTION_FLAG, AT(mangled), NULL,
			 "show names as they are stored", NULL},
			{0},
		},
	.settings_size = sizeof(struct settings),
	.takes = TAKES_OUTPUT | TAKES_INPUT | TAKES_FILTER | TAKES_NAMES,
	.run = run,
};
