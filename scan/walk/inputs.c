#include "scan/walk/inputs.h"

#include "base/text.h"

#define IMAGE_MARKER "oci-layout"
#define BATCH 2048 // files that are opened together, in parallel

struct candidate {
	char *path;
	struct file_status status;
	enum content_type type;
	bool is_failed_download;
	struct error fault;
};

struct collector {
	const struct scan_options *options;
	struct model *model;
	input_list *inputs;
	struct operand *operand;
	const struct node *folder; // from which the current walk began, or NULL
	struct names seen;	   // device and inode of operands, folders and listed files
	struct names named;	   // of the operands so far
	struct names unselected; // of files that no --include has selected by the names met so far
	VECTOR(struct candidate) batch;
	string_list links;  // followed last, so that a file goes by its real name
	string_list caches; // before those: installed files are hard links to theirs
};

static bool is_new(struct names *known, const struct file_status *status)
{
	uint64_t identity[] = {status->device, status->inode};
	return names_add_new(known, (struct bytes){(uint8_t *)identity, sizeof(identity)});
}

static bool is_known(const struct names *known, const struct file_status *status)
{
	uint64_t identity[] = {status->device, status->inode};
	return names_find(known, BYTES_IN(identity));
}

static void input_release(struct input *input)
{
	free(input->member);
	free(input->fault);
}

static const struct node *node_for(const struct collector *collector, const char *path)
{
	node_list *nodes = &collector->model->nodes;
	const struct node *folder = collector->folder;
	if (!folder)
		return node_add(nodes, collector->operand->node, NODE_FILE, path);
	const char *inside = path + strlen(folder->path);
	return *inside ? node_add(nodes, folder, NODE_FILE, inside + (*inside == '/')) : folder;
}

static void add_input(struct collector *collector, struct input input, const struct error *fault)
{
	input.operand = (size_t)(collector->operand - collector->model->operands.items);
	collector->operand->tally.disk_bytes += input.size;
	if (fault && (input.fault = memory_array(1, sizeof(*fault))))
		*input.fault = *fault;
	if (!input.node || !vector_add(collector->inputs, input))
		input_release(&input);
}

// A pipe or a device cannot be opened again.
static struct input input_at(const struct collector *collector, const char *path,
			     const struct file_status *status)
{
	struct input input = {.node = node_for(collector, path),
			      .size = status->size,
			      .named_by_user = !collector->folder};
	if (input.node && status->type == FILE_REGULAR)
		input.store = store_on_disk(input.node->path);
	return input;
}

static void add_fault(struct collector *collector, const char *path, const struct error *fault)
{
	add_input(collector, (struct input){.node = node_for(collector, path)}, fault);
}

static void examine(void *context, size_t index, unsigned worker UNUSED)
{
	const struct collector *collector = context;
	struct candidate *candidate = &collector->batch.items[index];
	AUTO_FILE file = {0};
	if (!file_open_regular(candidate->path, &file, &candidate->fault))
		return;
	struct source source = file_source(&file);
	AUTO_READER input = reader_of_source(&source);
	candidate->type = content_recognise(&input).type;
	candidate->status = file.status;
	candidate->fault = input.error;
	struct error ignored;
	candidate->is_failed_download =
		candidate->type == CONTENT_OTHER &&
		!download_check(&(struct node){.kind = NODE_FILE, .name = candidate->path}, false,
				reader_peek(&input, 0, 0), &ignored);
}

static bool is_wanted(const struct collector *collector, const struct candidate *candidate)
{
	if (candidate->is_failed_download && library_name_parse(candidate->path).form)
		return true;
	if (candidate->type == CONTENT_ARCHIVE || candidate->is_failed_download)
		return !collector->operand->is_interpreter && !collector->operand->is_root;
	if (candidate->type == CONTENT_SNAPSHOT)
		return collector->options->snapshots_anywhere;
	return candidate->type != CONTENT_OTHER;
}

// A file is read under the first of its names that is selected.
static void add_if_selected(struct collector *collector, const struct candidate *candidate)
{
	struct tally *tally = &collector->operand->tally;
	bool holds_files = candidate->type == CONTENT_ARCHIVE ||
			   candidate->type == CONTENT_SNAPSHOT || candidate->is_failed_download;
	if (!holds_files && !path_is_included(collector->options, candidate->path)) {
		tally->filtered_out += !is_known(&collector->seen, &candidate->status) &&
				       is_new(&collector->unselected, &candidate->status);
	} else if (is_new(&collector->seen, &candidate->status)) {
		tally->filtered_out -=
			tally->filtered_out && is_known(&collector->unselected, &candidate->status);
		add_input(collector, input_at(collector, candidate->path, &candidate->status),
			  NULL);
	}
}

static void count_unwanted(struct tally *tally, const struct candidate *candidate)
{
	enum content_type type = candidate->type;
	tally->disk_bytes += type == CONTENT_SNAPSHOT ? 0 : candidate->status.size;
	tally->snapshots_set_aside += type == CONTENT_SNAPSHOT;
	tally->archives_set_aside += type == CONTENT_ARCHIVE;
	tally->files += type != CONTENT_SNAPSHOT;
}

static void flush_batch(struct collector *collector)
{
	parallel_for(collector->batch.count, collector->options->reading.threads, examine,
		     collector);
	progress_add(collector->options->reading.progress, collector->batch.count);
	vector_each (candidate, &collector->batch) {
		// Whatever the filters say: it may be an archive with files that are wanted.
		if (candidate->fault.kind)
			add_fault(collector, candidate->path, &candidate->fault);
		else if (is_wanted(collector, candidate))
			add_if_selected(collector, candidate);
		else
			count_unwanted(&collector->operand->tally, candidate);
		free(candidate->path);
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

// False unless the folder is an OCI layout.
static bool input_for_image(const struct collector *collector, const char *folder,
			    struct input *input)
{
	AUTO_FREE char *path = path_join(folder, IMAGE_MARKER);
	const struct node *marker = path && file_is_readable(path, FILE_REGULAR)
					    ? node_add(&collector->model->nodes,
						       collector->operand->node, NODE_FILE, path)
					    : NULL;
	if (marker)
		*input = (struct input){.node = node_for(collector, folder),
					.store = store_on_disk(marker->path),
					.is_image_folder = true};
	return marker;
}

static bool add_if_image(struct collector *collector, const char *path,
			 const directory_listing *listing)
{
	struct input input = {0};
	vector_each (entry, listing)
		if (text_equal(entry->name, IMAGE_MARKER) &&
		    input_for_image(collector, path, &input)) {
			add_input(collector, input, NULL);
			return true;
		}
	return false;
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
	if (add_if_image(collector, path, &listing))
		return;

	vector_each (entry, &listing) {
		char *child = path_join(path, entry->name);
		bool excluded = child && path_is_excluded(collector->options, child);
		collector->operand->tally.filtered_out += excluded;
		bool is_source =
			collector->operand->is_interpreter &&
			(entry->type == FILE_REGULAR ? python_is_source_name(entry->name)
						     : text_equal(entry->name, "__pycache__"));
		if (excluded || is_source || entry->type == FILE_OTHER)
			free(child);
		else if (entry->type == FILE_REGULAR)
			add_candidate(collector, child);
		else if (entry->type == FILE_LINK)
			string_list_take(&collector->links, child);
		else
			string_list_take(is_package_cache(bytes_of(entry->name))
						 ? &collector->caches
						 : pending,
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
		if (!dangling || (collector->operand->is_interpreter && is_named_as_module(path)))
			add_fault(collector, path, &error);
	} else if (status.type == FILE_DIRECTORY) {
		walk_tree(collector, &collector->seen, path);
	} else if (status.type == FILE_REGULAR) {
		add_candidate(collector, string_from(bytes_of(path)));
	}
}

static int compare_inputs(const void *a, const void *b)
{
	return strcmp(((const struct input *)a)->node->path, ((const struct input *)b)->node->path);
}

static void collect_directory(struct collector *collector, struct names *known, const char *root)
{
	input_list *inputs = collector->inputs;
	size_t first = inputs->count;
	collector->folder =
		node_add(&collector->model->nodes, collector->operand->node, NODE_FOLDER, root);
	if (!collector->folder)
		return;
	walk_tree(collector, known, root);
	for (size_t i = 0; i < collector->caches.count; i++)
		walk_tree(collector, &collector->seen, collector->caches.items[i]);
	// The links of another system's root would lead into ours.
	for (size_t i = 0; !collector->operand->is_root && i < collector->links.count; i++)
		follow_link(collector, collector->links.items[i]);
	flush_batch(collector);
	string_list_release(&collector->links);
	string_list_release(&collector->caches);
	collector->folder = NULL;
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
	for (const char *colon = path + MAX(path_root_length(path), 1) - 1;
	     (colon = strchr(colon + 1, ':')) && colon[1];) {
		AUTO_FREE char *archive = memory_string(path, (size_t)(colon - path));
		struct input input;
		struct file_status status;
		struct error ignored;
		if (!archive || !file_status(archive, &status, NULL, &ignored))
			continue;
		if (status.type != FILE_DIRECTORY)
			input = input_at(collector, archive, &status);
		else if (!input_for_image(collector, archive, &input))
			continue;
		input.member = without_dots(path, strlen(archive));
		add_input(collector, input, NULL);
		return true;
	}
	return false;
}

static bool collect_supply(struct collector *collector, const char *operand)
{
	vector_each (supply, &collector->options->supplies) {
		if (!text_equal(supply->operand, operand))
			continue;
		collector->operand->is_stack = true;
		vector_each (file, &supply->files) {
			struct error warning;
			error_set(&warning, ERROR_UNSUPPORTED, NO_OFFSET,
				  "it was not checked, since %s", file->absence ?: "");
			add_input(collector,
				  (struct input){.node = node_for(collector, file->name),
						 .store = file->store,
						 .size = file->size,
						 .digest = file->digest,
						 .named_by_user = true,
						 .is_absent = file->absence},
				  file->absence ? &warning : NULL);
		}
		return true;
	}
	return false;
}

// `known` decides whether the path is new.
static void collect_path(struct collector *collector, struct names *known, const char *path)
{
	struct input input = {.named_by_user = true};
	struct file_status status;
	struct error error;
	if (text_equal(path, "-")) {
		input.node = node_add(&collector->model->nodes, collector->operand->node,
				      NODE_STREAM, STANDARD_INPUT_NAME);
		add_input(collector, input, NULL);
	} else if (!file_status(path, &status, NULL, &error)) {
		if (!*path || !collect_member(collector, path))
			add_fault(collector, path, &error);
	} else if (status.type == FILE_DIRECTORY) {
		collect_directory(collector, known, path);
	} else if (path_is_excluded(collector->options, path)) {
		collector->operand->tally.filtered_out++;
	} else if (is_new(known, &status)) {
		add_input(collector, input_at(collector, path, &status), NULL);
	}
}

// What the user named belongs to that operand, even if an earlier folder or the interpreter has it
// too: verdicts go by operand, and must not depend on their order.
static void reserve_operands(struct collector *collector)
{
	struct file_status status;
	struct error ignored;
	vector_each (operand, &collector->model->operands) {
		const char *path = operand->node->name;
		if (!operand->is_interpreter && !text_equal(path, "-") &&
		    file_status(path, &status, NULL, &ignored) &&
		    (status.type == FILE_DIRECTORY || !path_is_excluded(collector->options, path)))
			is_new(&collector->seen, &status);
	}
}

void inputs_collect(const struct scan_options *options, struct model *model, input_list *inputs)
{
	struct collector collector = {.options = options, .model = model, .inputs = inputs};
	progress_begin(options->reading.progress, "looking at files", 0);
	reserve_operands(&collector);
	vector_each (operand, &model->operands) {
		collector.operand = operand;
		if (collect_supply(&collector, operand->node->name))
			continue;
		if (!operand->is_interpreter)
			collect_path(&collector, &collector.named, operand->node->name);
		else
			vector_each (import, &options->imports)
				if (path_is_excluded(options, *import))
					operand->tally.filtered_out++;
				else
					collect_path(&collector, &collector.seen, *import);
	}
	names_release(&collector.seen);
	names_release(&collector.named);
	names_release(&collector.unselected);
	free(collector.batch.items);
}

void inputs_drop_foreign_modules(input_list *inputs, struct python_imports *python)
{
	size_t kept = 0;
	vector_each (input, inputs)
		if (input->operand || input->fault ||
		    !python_rejects_module(python, input->node->path))
			inputs->items[kept++] = *input;
		else
			vector_add(&python->remarks,
				   (struct remark){REMARK_OTHER_PYTHON, input->node->path, ""});
	inputs->count = kept;
}

const char *inputs_find_any(const struct model *model, const word_list *paths)
{
	AUTO_MAP MAP(const char *) existing = {0};
	struct file_status status;
	struct error ignored;
	struct file piped = file_standard_input();
	vector_each (path, paths)
		if (file_status(*path, &status, NULL, &ignored))
			map_at(&existing, BYTES_IN(((uint64_t[]){status.device, status.inode})),
			       *path);
	for (size_t i = 0; existing.count && i < model->nodes.count; i++) {
		const struct node *node = model->nodes.items[i];
		bool is_there = node->kind == NODE_STREAM
					? file_examine(&piped, &status, &ignored)
					: node->kind == NODE_FILE &&
						  file_status(node->path, &status, NULL, &ignored);
		const char **path =
			is_there ? map_find(&existing,
					    BYTES_IN(((uint64_t[]){status.device, status.inode})))
				 : NULL;
		if (path)
			return *path;
	}
	return NULL;
}

void inputs_release(input_list *inputs)
{
	vector_each (input, inputs)
		input_release(input);
	free(inputs->items);
}
