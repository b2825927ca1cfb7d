#include "scan/inputs.h"

#include "base/text.h"

#define BATCH 2048 // files that are opened together, in parallel

struct candidate {
	char *path;
	struct file_status status;
	bool wanted;
	struct error fault;
};

struct collector {
	const struct scan_options *options;
	input_list *inputs;
	size_t operand;
	struct tally *tally;
	struct names seen;  // device and inode of operands, folders and listed files
	struct names named; // of the operands so far
	VECTOR(struct candidate) batch;
	string_list links; // followed last, so that a file goes by its real name
};

static bool is_new(struct names *known, const struct file_status *status)
{
	uint64_t identity[] = {status->device, status->inode};
	return names_add_new(known, (struct bytes){(uint8_t *)identity, sizeof(identity)});
}

static void input_release(struct input *input)
{
	free(input->path);
	free(input->member);
	free(input->fault);
}

static void add_input(struct collector *collector, struct input input, const struct error *fault)
{
	input.operand = collector->operand;
	if (fault && (input.fault = memory_array(1, sizeof(*fault))))
		*input.fault = *fault;
	if (!vector_add(collector->inputs, input))
		input_release(&input);
}

static void add_fault(struct collector *collector, const char *path, const struct error *fault)
{
	struct input input = {.path = string_from(bytes_of(path))};
	if (input.path)
		add_input(collector, input, fault);
}

static void examine(void *context, size_t index, unsigned worker)
{
	const struct collector *collector = context;
	struct candidate *candidate = &collector->batch.items[index];
	AUTO_FILE file = {0};
	(void)worker;
	if (!file_open_regular(candidate->path, &file, &candidate->fault))
		return;
	struct source source = file_source(&file);
	AUTO_READER input = reader_of_source(&source);
	enum content_type type = content_recognise(&input).type;
	candidate->status = file.status;
	candidate->fault = input.error;
	bool is_installed = collector->operand < collector->options->installed_paths;
	candidate->wanted = type != CONTENT_OTHER && type != CONTENT_SNAPSHOT &&
			    !(is_installed && type == CONTENT_ARCHIVE);
}

static void flush_batch(struct collector *collector)
{
	parallel_for(collector->batch.count, collector->options->reading.threads, examine,
		     collector);
	progress_add(collector->options->reading.progress, collector->batch.count);
	vector_each (candidate, &collector->batch) {
		struct input input = {.path = candidate->path, .size = candidate->status.size};
		// Whatever --include says: it may be a package with files that are wanted.
		if (candidate->fault.kind) {
			add_input(collector, input, &candidate->fault);
		} else if (candidate->wanted && is_new(&collector->seen, &candidate->status)) {
			add_input(collector, input, NULL);
		} else {
			collector->tally->files += !candidate->wanted;
			free(candidate->path);
		}
	}
	collector->batch.count = 0;
}

static void add_candidate(struct collector *collector, char *path)
{
	if (!path || !vector_add(&collector->batch, (struct candidate){.path = path}))
		free(path);
	if (collector->batch.count >= BATCH)
		flush_batch(collector);
}

static void list_directory(struct collector *collector, struct names *known, const char *path,
			   string_list *pending)
{
	AUTO(directory_listing_release) directory_listing listing = {0};
	struct file_status status;
	struct error error;
	bool found = file_status(path, &status, NULL, &error);
	if (found && !is_new(known, &status))
		return;
	if (!found || !directory_list(path, &listing, &error))
		add_fault(collector, path, &error);

	vector_each (entry, &listing) {
		char *child = path_join(path, entry->name);
		bool excluded = child && path_is_excluded(collector->options, child, 0);
		collector->tally->filtered_out += excluded;
		if (excluded || entry->type == FILE_OTHER)
			free(child);
		else if (entry->type == FILE_REGULAR)
			add_candidate(collector, child);
		else
			string_list_take(entry->type == FILE_LINK ? &collector->links : pending,
					 child);
	}
}

// `known` decides whether the root is new.
static void walk_tree(struct collector *collector, struct names *known, const char *root)
{
	AUTO(string_list_release) string_list pending = {0};
	list_directory(collector, known, root, &pending);
	while (pending.count) {
		AUTO_FREE char *path = pending.items[--pending.count];
		list_directory(collector, &collector->seen, path, &pending);
	}
}

static void follow_link(struct collector *collector, const char *path)
{
	struct file_status status;
	struct error error;
	bool dangling;
	if (!file_status(path, &status, &dangling, &error)) {
		if (!dangling)
			add_fault(collector, path, &error);
	} else if (status.type == FILE_DIRECTORY) {
		walk_tree(collector, &collector->seen, path);
	} else if (status.type == FILE_REGULAR) {
		add_candidate(collector, string_from(bytes_of(path)));
	}
}

static int compare_inputs(const void *a, const void *b)
{
	return strcmp(((const struct input *)a)->path, ((const struct input *)b)->path);
}

static void collect_directory(struct collector *collector, const char *root)
{
	input_list *inputs = collector->inputs;
	size_t first = inputs->count;
	walk_tree(collector, &collector->named, root);
	for (size_t i = 0; i < collector->links.count; i++)
		follow_link(collector, collector->links.items[i]);
	flush_batch(collector);
	string_list_release(&collector->links);
	if (inputs->count > first)
		memory_sort(inputs->items + first, inputs->count - first, sizeof(struct input),
			    compare_inputs);
}

// tar lists some members as "./name", and we name them without the dot.
static char *without_dots(const char *path, size_t from)
{
	char *copy = string_from(bytes_of(path));
	for (char *at = copy ? copy + from : NULL; at && (at = strstr(at, ":./")) && at[3];)
		memmove(at + 1, at + 3, strlen(at + 3) + 1);
	return copy;
}

// A file's own name may hold colons, so the path is split only if nothing has that name.
static bool collect_member(struct collector *collector, const char *path)
{
	for (const char *colon = path; (colon = strchr(colon + 1, ':')) && colon[1];) {
		struct input input = {.path = memory_string(path, (size_t)(colon - path)),
				      .named_by_user = true};
		struct file_status status;
		struct error ignored;
		if (input.path && file_status(input.path, &status, NULL, &ignored) &&
		    status.type != FILE_DIRECTORY &&
		    (input.member = without_dots(path, strlen(input.path)))) {
			input.size = status.size;
			add_input(collector, input, NULL);
			return true;
		}
		free(input.path);
	}
	return false;
}

static void collect_operand(struct collector *collector, const char *path)
{
	struct input input = {.named_by_user = true};
	struct file_status status;
	struct error error;
	if (text_equal(path, "-")) {
		add_input(collector, input, NULL);
	} else if (!file_status(path, &status, NULL, &error)) {
		if (!*path || !collect_member(collector, path))
			add_fault(collector, path, &error);
	} else if (status.type == FILE_DIRECTORY) {
		collect_directory(collector, path);
	} else if (path_is_excluded(collector->options, path, 0)) {
		collector->tally->filtered_out++;
	} else if (is_new(&collector->named, &status) &&
		   (input.path = string_from(bytes_of(path)))) {
		input.size = status.size;
		add_input(collector, input, NULL);
	}
}

// What the user named belongs to that operand, even if an earlier folder holds it too: verdicts go
// by operand, and must not depend on their order.
static void reserve_operands(struct collector *collector, const struct inventory *inventory)
{
	struct file_status status;
	struct error ignored;
	vector_each (operand, &inventory->operands)
		if (!text_equal(operand->path, "-") &&
		    file_status(operand->path, &status, NULL, &ignored) &&
		    (status.type == FILE_DIRECTORY ||
		     !path_is_excluded(collector->options, operand->path, 0)))
			is_new(&collector->seen, &status);
}

void inputs_collect(const struct scan_options *options, struct inventory *inventory,
		    input_list *inputs)
{
	struct collector collector = {.options = options, .inputs = inputs};
	progress_begin(options->reading.progress, "looking at files", 0);
	reserve_operands(&collector, inventory);
	vector_each (operand, &inventory->operands) {
		collector.tally = &operand->tally;
		collect_operand(&collector, operand->path);
		collector.operand++;
	}
	names_release(&collector.seen);
	names_release(&collector.named);
	free(collector.batch.items);
}

void inputs_release(input_list *inputs)
{
	vector_each (input, inputs)
		input_release(input);
	free(inputs->items);
}
