#include "scan/cache/cache.h"

#include <inttypes.h>

#include "base/new_file.h"
#include "scan/cache/record.h"

// Other options give another model of the same bytes. NULL if it is not to be kept.
static char *path_for(const struct scan_options *options, const struct input *input)
{
	if (!options->cache_folder || !input->digest || options->include.count ||
	    options->exclude.count)
		return NULL;
	uint64_t settings[] = {
		record_layout(),	   bytes_hash(BYTES_IN(options->reading.limits)),
		options->will_decode,	   options->deep,
		options->judges_cubins,	   options->only_containers,
		options->weighs_packages,  options->finds_environments,
		options->reads_only_fronts};
	return string_printf("%s/%s-%016" PRIx64, options->cache_folder,
			     digest_in_hex(input->digest).text, bytes_hash(BYTES_IN(settings)));
}

void cache_visit(const struct visit *visit, const struct input *input)
{
	struct scan *scan = visit->scan;
	struct cached_input cached = {.node = input->node,
				      .store = input->store,
				      .path = path_for(visit->options, input)};
	AUTO_BUFFER record = {0};
	struct error ignored;
	cached.is_unread = cached.path && file_read_whole(cached.path, &record, &ignored) &&
			   record_read(scan, input->node, buffer_view(&record), visit->found);
	if (cached.is_unread)
		progress_add(scan->reading.progress, input->size);
	else
		visit_store(*visit, &input->store);
	cached.tally = visit->found->tally;
	lock_acquire(&scan->lock);
	if (!cached.path || !vector_add(&scan->cached, cached))
		free(cached.path);
	lock_release(&scan->lock);
}

static struct cached_input *input_of(const struct scan *scan, const struct host_file *file)
{
	vector_each (input, &scan->cached)
		if (input->node == node_above(file->node, NODE_FILE))
			return input;
	return NULL;
}

bool cache_will_keep(const struct scan *scan, const struct host_file *file)
{
	const struct cached_input *input = input_of(scan, file);
	return input && !input->is_unread;
}

// The same bytes give the same files, in the same order.
void cache_revive(struct scan *scan, const struct host_file *file)
{
	struct cached_input *input = input_of(scan, file);
	AUTO(found_files_release) struct found_files found = {0};
	if (!input || !input->is_unread)
		return;
	input->is_unread = false;
	progress_begin(scan->reading.progress, "reading", 0);
	visit_store((struct visit){.options = &scan->options,
				   .scan = scan,
				   .found = &found,
				   .threads = 1,
				   .node = input->node},
		    &input->store);
	vector_each (again, &found.files)
		vector_each (problem, &again->problems)
			if (!problem->is_warning) {
				struct error error;
				error_set(&error, problem->kind, NO_OFFSET, "%s", problem->message);
				host_file_add_problem(scan_file(scan, file), &error, NULL);
				return;
			}
	struct host_file *next = found.files.items;
	vector_each (own, &scan->model.files)
		if (input_of(scan, own) == input && next < found.files.items + found.files.count &&
		    text_equal(own->node->path, next->node->path)) {
			own->origin = next->origin;
			next++->origin = NULL;
		}
}

static bool is_sound(const struct scan *scan, const struct cached_input *input)
{
	vector_each (file, &scan->model.files)
		if (node_above(file->node, NODE_FILE) == input->node &&
		    (host_file_has_errors(file) || file->is_out_of_reach))
			return false;
	return !scan->model.has_uncompared_code;
}

void cache_save(struct scan *scan)
{
	vector_each (input, &scan->cached) {
		AUTO_BUFFER record = {0};
		AUTO_FREE char *folder = path_parent(input->path);
		struct error ignored;
		if (!input->is_unread && is_sound(scan, input))
			record_write(scan, input->node, input->tally, &record);
		if (record.size && folder && !memory_ran_out() &&
		    directory_create(folder, &ignored))
			new_file_write(input->path, buffer_view(&record), NEW_FILE_REPLACE,
				       &ignored);
		free(input->path);
	}
	free(scan->cached.items);
}
