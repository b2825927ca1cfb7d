#include "scan/learn/second_pass.h"

#include "scan/walk/visit.h"

static void take_origin(struct host_file *own, struct host_file *again)
{
	free(own->origin);
	own->origin = NULL;
	if (!again || again->containers.count < own->containers.count ||
	    again->entries.count < own->entries.count)
		return;
	for (size_t i = 0; i < own->containers.count; i++)
		own->containers.items[i].kept_at = again->containers.items[i].kept_at;
	for (size_t i = 0; i < own->entries.count; i++)
		own->entries.items[i].kept_at = again->entries.items[i].kept_at;
	own->origin = again->origin;
	again->origin = NULL;
}

void second_pass(struct scan *scan, const struct host_file *file)
{
	AUTO(found_files_release) struct found_files found = {0};
	AUTO_MAP MAP(size_t) by_path = {0};
	struct scan_options options = scan->options;
	struct store store = file->origin->store;
	const struct node *package = node_above(file->origin->glimpsed, NODE_FILE);
	options.decodes_little = false;
	progress_begin(scan->reading.progress, "reading", 0);
	visit_store((struct visit){.options = &options,
				   .scan = scan,
				   .found = &found,
				   .threads = scan->reading.threads,
				   .node = package},
		    &store);
	for (size_t i = 0; i < found.files.count; i++)
		map_at(&by_path, bytes_of(found.files.items[i].node->path), i);
	vector_each (own, &scan->model.files) {
		const struct node *member = own->origin ? own->origin->glimpsed : NULL;
		if (!member || node_above(member, NODE_FILE) != package)
			continue;
		const size_t *index = map_find(&by_path, bytes_of(member->path));
		take_origin(own, index ? &found.files.items[*index] : NULL);
	}
}
