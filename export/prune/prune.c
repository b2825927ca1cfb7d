#include "export/prune/prune.h"

#include "base/text.h"
#include "export/prune/record.h"
#include "export/prune/unit.h"

struct installed_record {
	struct buffer text;
	bool has_changed;
};

struct job {
	struct scan *scan;
	const supply_list *supplies;
	const struct prune_target *target;
	struct prune_result *result;
	// For one operand.
	const char *top; // its path
	char *output;	 // its copy's; NULL in place
	bool is_folder;
	struct names written;		      // by their old paths
	MAP(struct installed_record) records; // likewise
};

static void operand_release(struct job *job)
{
	free(job->output);
	job->output = NULL;
	names_release(&job->written);
	vector_each (record, &job->records)
		buffer_release(&record->text);
	map_release(&job->records);
}

static bool fail_at(struct job *job, const char *path)
{
	job->result->failed_path = job->result->failed_path ?: string_from(bytes_of(path));
	return false;
}

// A new string, or NULL.
static char *destination_of(const struct job *job, const char *path)
{
	if (!job->output)
		return path_link_end(path);
	const char *inside = path + strlen(job->top);
	return job->is_folder ? path_join(job->output, inside + (*inside == '/'))
			      : string_from(bytes_of(job->output));
}

static bool begin(const struct job *job, const char *destination, const struct file *old,
		  struct draft *draft)
{
	struct error *error = &job->result->failure;
	AUTO_FREE char *folder = path_parent(destination);
	bool replaces = !job->output || (job->target->force && file_exists(destination));
	if (!folder || (job->output && !directory_create(folder, error)) ||
	    !draft_begin(draft, destination,
			 NEW_FILE_LARGE | (replaces ? NEW_FILE_REPLACE | NEW_FILE_DURABLE : 0),
			 error))
		return false;
	if (job->output && old && old->is_open)
		file_take_mode(&draft->file, old);
	return true;
}

// What an earlier run has written is no obstacle.
static bool publish(const struct job *job, struct draft *draft)
{
	struct error *error = &job->result->failure;
	AUTO_FILE there = {0};
	bool is_same;
	if ((draft->flags & NEW_FILE_REPLACE) || !file_exists(draft->path))
		return draft_publish(draft, error);
	return file_open_regular(draft->path, &there, error) &&
	       file_examine(&draft->file, &draft->file.status, error) &&
	       sources_compare(file_source(&there), file_source(&draft->file), &is_same, error) &&
	       (is_same || fail(error, ERROR_IO, NO_OFFSET,
				"it exists, and is another file; --force replaces it"));
}

// `contents` is NULL for those of the old file.
static bool write_copy(struct job *job, const char *path, const struct store *store,
		       const struct source *contents)
{
	struct error *error = &job->result->failure;
	AUTO_FREE char *destination = destination_of(job, path);
	AUTO_OPEN_STORE old = {0};
	AUTO_DRAFT draft = {0};
	if (!destination || !store_open(store, &old, error))
		return fail_at(job, path);
	if (old.pull)
		return error_set(error, ERROR_UNSUPPORTED, NO_OFFSET,
				 "its server has no ranges; download it first"),
		       fail_at(job, path);
	return (begin(job, destination, &old.file, &draft) &&
		draft_copy(&draft, contents ?: &old.source, error) && publish(job, &draft)) ||
	       fail_at(job, destination);
}

static bool copy_tree(struct job *job, const char *folder)
{
	struct error *error = &job->result->failure;
	AUTO(directory_listing_release) directory_listing listing = {0};
	AUTO_FREE char *copy = destination_of(job, folder);
	if (!copy || !directory_list(folder, &listing, error) || !directory_create(copy, error))
		return fail_at(job, folder);
	vector_each (entry, &listing) {
		AUTO_FREE char *path = path_join(folder, entry->name);
		AUTO_FREE char *copied = path_join(copy, entry->name);
		if (!path || !copied || names_find(&job->written, bytes_of(path)))
			continue;
		if ((entry->type == FILE_DIRECTORY && !copy_tree(job, path)) ||
		    (entry->type == FILE_REGULAR &&
		     !write_copy(job, path, (struct store[]){store_on_disk(path)}, NULL)) ||
		    (entry->type == FILE_LINK && !link_copy(path, copied, error)))
			return fail_at(job, path);
	}
	return true;
}

// A link may lead to a cache, or to another environment. A copy keeps the link itself.
static bool is_behind_link(const struct job *job, const struct node *node)
{
	AUTO_FREE char *top = job->is_folder ? path_resolved(job->top) : NULL;
	AUTO_FREE char *direct = top ? path_join(top, node->name) : NULL;
	AUTO_FREE char *real = top ? path_resolved(node->path) : NULL;
	return job->is_folder && (!direct || !real || !text_equal(direct, real));
}

static struct store store_of_node(const struct job *job, const struct node *node)
{
	vector_each (supply, job->supplies)
		vector_each (file, &supply->files)
			if (text_equal(file->name, node->path))
				return file->store;
	return store_on_disk(node->path);
}

static bool write_unit(struct job *job, const struct node *node, struct unit unit)
{
	struct error *error = &job->result->failure;
	const struct host_file *first = unit.plans->file;
	AUTO_FREE char *destination = destination_of(job, node->path);
	AUTO_OPEN_STORE old = {0};
	AUTO_DRAFT draft = {0};
	bool has_changed = false;
	// The scan's own way back tells whether the file is still the one that was planned for.
	struct store store = store_of_node(job, node);
	if (first->origin && first->origin->store.open == store.open)
		store = first->origin->store;
	if (!destination || !store_open(&store, &old, error))
		return fail_at(job, node->path);
	unit.source = &old.source;
	if (!begin(job, destination, &old.file, &draft))
		return fail_at(job, destination);
	if (old.pull ||
	    !(first->node == node ? unit_write_file : unit_write_wheel)(&unit, &draft, &has_changed,
									error) ||
	    !store_check_unchanged(&old, error))
		return old.pull || fail_at(job, node->path);
	if (!has_changed)
		return true;
	struct written_file written = {NULL, old.source.size, draft.file.status.size};
	if (!publish(job, &draft))
		return fail_at(job, destination);
	names_add(&job->written, bytes_of(node->path));
	if ((written.path = string_from(bytes_of(destination))) &&
	    !vector_add(&job->result->written, written))
		free(written.path);
	return true;
}

// NULL unless some RECORD in the site folder lists the file.
static struct installed_record *record_of(struct job *job, const struct host_file *file)
{
	AUTO(directory_listing_release) directory_listing listing = {0};
	struct error ignored;
	const char *path = file->node->path;
	if (file->node->kind != NODE_FILE || !file->build ||
	    file->build->kind != NODE_DISTRIBUTION || !file->place ||
	    !path_ends_with(bytes_of(path), file->place))
		return NULL;
	AUTO_FREE char *site = memory_string(path, strlen(path) - strlen(file->place));
	if (!site || (job->output && !text_starts_with(site, job->top)))
		return NULL;
	directory_list(*site ? site : ".", &listing, &ignored);
	vector_each (entry, &listing) {
		AUTO_FREE char *name = text_ends_with(entry->name, ".dist-info")
					       ? string_printf("%s%s/RECORD", site, entry->name)
					       : NULL;
		struct installed_record *record =
			name ? map_at(&job->records, bytes_of(name), (struct installed_record){0})
			     : NULL;
		if (record &&
		    (record->text.size || file_read_whole(name, &record->text, &ignored)) &&
		    record_lists(buffer_view(&record->text), file->place))
			return record;
	}
	return NULL;
}

// Also for one that an earlier run has pruned, which may have stopped before it came to the RECORD.
static bool note_in_record(struct job *job, const struct host_file *file, bool may_be_compressed)
{
	struct error *error = &job->result->failure;
	bool is_ours = names_find(&job->written, bytes_of(file->node->path)) ||
		       (!job->output && (file->pruning.scope || may_be_compressed));
	struct installed_record *record = is_ours ? record_of(job, file) : NULL;
	AUTO_FREE char *path = record ? destination_of(job, file->node->path) : NULL;
	AUTO_FILE now = {0};
	struct digest digest;
	if (!path)
		return true;
	if (!file_open_regular(path, &now, error) ||
	    !digest_source((struct source[]){file_source(&now)}, &digest, error))
		return fail_at(job, path);
	record->has_changed |= record_update(&record->text, file->place, &digest, now.status.size);
	return true;
}

static bool write_records(struct job *job)
{
	for (size_t i = 0; i < job->records.count; i++) {
		const struct name *path = job->records.keys.all.items[i];
		struct source text = source_of_bytes(buffer_view(&job->records.items[i].text));
		if (job->records.items[i].has_changed &&
		    (!write_copy(job, path->text, (struct store[]){store_on_disk(path->text)},
				 &text) ||
		     !names_add(&job->written, name_bytes(path))))
			return false;
	}
	return true;
}

static bool write_units(struct job *job, size_t operand, struct prune_plan *plan)
{
	for (size_t first = 0, next; first < plan->files.count; first = next) {
		const struct host_file *file = plan->files.items[first].file;
		const struct node *node = node_above(file->node, NODE_FILE);
		bool changes = false;
		for (next = first;
		     next < plan->files.count &&
		     node_above(plan->files.items[next].file->node, NODE_FILE) == node;
		     next++)
			changes |= file_plan_changes(&plan->files.items[next]);
		if (file->operand != operand || !node)
			continue;
		bool is_elsewhere = is_behind_link(job, node);
		for (size_t i = first; is_elsewhere && i < next; i++)
			if (file_plan_changes(&plan->files.items[i]))
				plan->files.items[i].sparing = SPARED_LINKED_TO;
		struct unit unit = {plan->files.items + first, job->result->files + first,
				    next - first, NULL, &job->scan->reading};
		if (!is_elsewhere && ((changes && !write_unit(job, node, unit)) ||
				      (!plan->files.items[first].sparing &&
				       !note_in_record(job, file, job->result->compresses))))
			return false;
	}
	return true;
}

// Through any links, as far as it exists.
static char *real_place(const char *path)
{
	char *real = path_resolved(path);
	AUTO_FREE char *folder = real ? NULL : path_parent(path);
	return folder && strlen(folder) <= strlen(path) && !text_equal(folder, path)
		       ? real_place(folder)
		       : real;
}

static bool choose_output(struct job *job, const char *name, bool is_alone)
{
	const char *path = job->target->path;
	AUTO_FREE char *real = path_resolved(job->top);
	// pip takes a wheel only by its name.
	bool is_into = !is_alone ||
		       (text_ends_with(name, ".whl") && !text_ends_with(path, ".whl")) ||
		       (!job->is_folder &&
			(text_ends_with(path, "/") || file_is_readable(path, FILE_DIRECTORY)));
	job->output =
		is_into ? path_join(path, path_base_name(job->is_folder && real ? real : name))
			: string_from(bytes_of(path));
	AUTO_FREE char *place = job->output ? real_place(job->output) : NULL;
	bool is_inside = real && place && text_starts_with(place, real) &&
			 (!place[strlen(real)] || place[strlen(real)] == '/');
	if (job->output && !is_inside &&
	    !inputs_find_any(&job->scan->model, &(word_list){(const char *[]){job->output}, 1, 0}))
		return true;
	error_set(&job->result->failure, ERROR_USAGE, NO_OFFSET,
		  "it is an input, or lies in one; --in-place replaces the input");
	return fail_at(job, job->output ?: path);
}

static bool prune_operand(struct job *job, size_t index, struct prune_plan *plan)
{
	const struct model *model = &job->scan->model;
	const struct operand *operand = &model->operands.items[index];
	const struct node *node = NULL;
	size_t files = 0;
	vector_each (other, &model->nodes)
		if ((*other)->parent == operand->node &&
		    ((*other)->kind == NODE_FILE || (*other)->kind == NODE_FOLDER) && !files++)
			node = *other;
	if (!node || (operand->is_stack && (files > 1 || !job->target->path)) ||
	    (!operand->is_stack && !text_equal(node->path, operand->node->path))) {
		error_set(&job->result->failure, ERROR_USAGE, NO_OFFSET,
			  "prune takes whole files and folders, or with -o one remote wheel");
		return fail_at(job, operand->node->path);
	}
	job->top = node->path;
	job->is_folder = node->kind == NODE_FOLDER;
	if ((job->target->path && !choose_output(job, node->path, model->operands.count == 1)) ||
	    !write_units(job, index, plan) || !write_records(job))
		return false;
	if (!job->output || names_find(&job->written, bytes_of(node->path)))
		return true;
	return job->is_folder ? copy_tree(job, node->path)
			      : write_copy(job, node->path,
					   (struct store[]){store_of_node(job, node)}, NULL);
}

void prune_run(struct scan *scan, const supply_list *supplies, struct prune_plan *plan,
	       const struct prune_target *target, struct prune_result *result)
{
	struct job job = {.scan = scan, .supplies = supplies, .target = target, .result = result};
	result->files = memory_array(result->count = plan->files.count, sizeof(*result->files));
	for (size_t i = 0; result->files && i < scan->model.operands.count &&
			   !result->failed_path && !memory_ran_out();
	     i++) {
		prune_operand(&job, i, plan);
		operand_release(&job);
	}
}

void prune_result_release(struct prune_result *result)
{
	for (size_t i = 0; result->files && i < result->count; i++)
		free(result->files[i].detail);
	free(result->files);
	vector_each (file, &result->written)
		free(file->path);
	free(result->written.items);
	free(result->failed_path);
}
