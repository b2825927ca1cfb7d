#include "base/text.h"
#include "scan/cache/cache.h"
#include "scan/environment/environments.h"

#define LARGEST_USUAL_SM 255 // a cubin's header has eight bits for it
#define MOST_ODD_TARGETS 1000

struct pass {
	const struct scan_options *options;
	struct scan *scan;
	input_list inputs;
	struct found_files *found; // by input
	listing_list images;
};

static void keep_only_images(const struct scan_options *options, listing_list *listings)
{
	size_t kept = 0;
	vector_each (listing, listings)
		if (listing->is_image && options->finds_environments)
			listings->items[kept++] = *listing;
		else
			listing_release(listing);
	listings->count = kept;
}

static void scan_input(void *context, size_t index, unsigned worker UNUSED)
{
	const struct pass *pass = context;
	const struct input *input = &pass->inputs.items[index];
	unsigned threads = pass->options->reading.threads;
	struct visit visit = {.options = pass->options,
			      .scan = pass->scan,
			      .found = &pass->found[index],
			      .only = input->member,
			      .threads = input->store.is_remote
						 ? 1
						 : (unsigned)MAX(threads / pass->inputs.count, 1),
			      .node = input->node,
			      .named_by_user = input->named_by_user};
	if (input->fault) {
		(input->is_absent ? visit_warn : visit_report)(&visit, input->fault);
		return;
	}
	visit.is_image_folder = input->is_image_folder;
	if (input->store.is_remote)
		cache_visit(&visit, input);
	else if (input->store.open)
		visit_store(visit, &input->store);
	else
		visit_stream(visit, input->node->kind == NODE_STREAM ? NULL : input->node->path);
	choose_members(&visit);
	keep_only_images(pass->options, &visit.found->listings);
	if (!input->member || visit.found->met_member)
		return;

	// A file that is no archive has no members, whatever code it holds itself.
	vector_each (file, &visit.found->files)
		host_file_drop_code(file);
	struct error error = {ERROR_IO, REMEDY_FIND_MEMBER, NO_OFFSET, "there is no such member"};
	visit.node = node_add(&visit.found->nodes, input->node->parent, NODE_FILE, input->member);
	if (visit.node)
		visit_report(&visit, &error);
}

static void add_operand(struct model *model, const char *name, struct operand operand)
{
	operand.node = node_add(&model->nodes, NULL, NODE_OPERAND, name);
	if (operand.node)
		vector_add(&model->operands, operand);
}

static void begin(const char *const paths[], size_t count, const struct scan_options *options,
		  struct scan *scan)
{
	scan->reading = options->reading;
	scan->lock = LOCK_INIT;
	scan->options = *options;
	scan->options.supplies = (supply_list){0};
	scan->options.imports = (word_list){0};
	if (options->interpreter)
		add_operand(&scan->model, options->interpreter,
			    (struct operand){.is_interpreter = true});
	for (size_t i = 0; i < count; i++)
		add_operand(&scan->model, paths[i],
			    (struct operand){.is_root = options->root &&
							text_equal(paths[i], options->root)});
}

static void adopt(struct scan *scan, size_t operand, struct found_files *found)
{
	struct model *model = &scan->model;
	struct tally *tally = &model->operands.items[operand].tally;
	struct found_files all = {.files = model->files,
				  .hosts = model->hosts,
				  .nodes = model->nodes,
				  .landmarks = scan->landmarks,
				  .tally = *tally};
	vector_each (file, &found->files)
		file->operand = operand;
	vector_each (file, &found->hosts)
		file->operand = operand;
	listing_list_release(&found->listings);
	found_files_merge(&all, found);
	model->files = all.files;
	model->hosts = all.hosts;
	model->nodes = all.nodes;
	scan->landmarks = all.landmarks;
	*tally = all.tally;
}

static bool add_odd_targets(const struct host_file *file, target_list *odd)
{
	vector_each (entry, &file->entries) {
		struct target target = entry->target;
		if ((target.sm <= LARGEST_USUAL_SM && kind_is_known(target.kind)) ||
		    target_list_has(odd, target))
			continue;
		if (odd->count == MOST_ODD_TARGETS)
			return false;
		target_list_add(odd, target);
	}
	return true;
}

// Every report has a row for each target, and compares rows with containers and with each other.
static void bound_targets(struct model *model)
{
	AUTO_FREE target_list odd = {0};
	struct error error;
	vector_each (file, &model->files)
		if (!add_odd_targets(file, &odd)) {
			error_set(&error, ERROR_DAMAGED, NO_OFFSET,
				  "the input names more than %d targets that no toolkit has",
				  MOST_ODD_TARGETS);
			host_file_drop_code(file);
			host_file_add_problem(file, &error, NULL);
		}
}

// Several operands may name members of one package.
static bool repeats_package(const input_list *inputs, const struct input *input)
{
	for (const struct input *earlier = inputs->items; input->member && earlier < input;
	     earlier++)
		if (text_equal(earlier->node->path, input->node->path))
			return true;
	return false;
}

static void scan_inputs(struct pass *pass)
{
	uint64_t total = 0;
	vector_each (input, &pass->inputs)
		total += input->size;
	progress_begin(pass->options->reading.progress, "reading", total);
	pass->found = memory_array(pass->inputs.count, sizeof(*pass->found));
	if (pass->found)
		parallel_for(pass->inputs.count, pass->options->reading.threads, scan_input, pass);
	for (size_t i = 0; pass->found && i < pass->inputs.count; i++) {
		struct found_files *found = &pass->found[i];
		if (repeats_package(&pass->inputs, &pass->inputs.items[i]))
			found->tally.package_bytes = 0;
		vector_each (image, &found->listings)
			if (!memory_ran_out() && vector_add(&pass->images, *image))
				*image = (struct listing){0};
		adopt(pass->scan, pass->inputs.items[i].operand, found);
	}
	free(pass->found);
	inputs_release(&pass->inputs);
	pass->inputs = (input_list){0};
}

// The files from `sorted` on were found later, and join the others of their operand.
static void sort_by_operand(host_file_list *files, size_t sorted)
{
	for (; sorted < files->count; sorted++) {
		struct host_file file = files->items[sorted];
		size_t at = sorted;
		for (; at && files->items[at - 1].operand > file.operand; at--)
			files->items[at] = files->items[at - 1];
		files->items[at] = file;
	}
}

void scan_paths(const char *const paths[], size_t count, const struct scan_options *options,
		struct scan *scan)
{
	struct pass pass = {.options = options, .scan = scan};
	begin(paths, count, options, scan);
	inputs_collect(options, &scan->model, &pass.inputs);
	if (options->interpreter)
		inputs_drop_foreign_modules(&pass.inputs, options->python);
	scan_inputs(&pass);
	if (options->finds_environments && !memory_ran_out()) {
		size_t sorted = scan->model.files.count;
		environments_find(options, &pass.images, &scan->model, &pass.inputs);
		scan_inputs(&pass);
		sort_by_operand(&scan->model.files, sorted);
	}
	vector_each (image, &pass.images)
		documents_to_landmarks(image, &scan->landmarks);
	listing_list_release(&pass.images);
	bound_targets(&scan->model);
}

void scan_one(const struct store *store, struct reader *stream, const char *name,
	      const struct scan_options *options, struct scan *scan)
{
	struct model *model = &scan->model;
	struct found_files found = {0};
	struct expansion expansion = {.limits = &options->reading.limits};
	struct visit visit = {.options = options,
			      .scan = scan,
			      .found = &found,
			      .expansion = &expansion,
			      .threads = options->reading.threads,
			      .named_by_user = true};
	begin(&name, 1, options, scan);
	if (model->operands.count)
		visit.node =
			node_add(&model->nodes, model->operands.items[0].node, NODE_STREAM, name);
	if (!visit.node)
		return;
	if (store)
		visit_store(visit, store);
	else
		visit_contents(&visit, stream);
	choose_members(&visit);
	adopt(scan, 0, &found);
	bound_targets(model);
}

void scan_release(struct scan *scan)
{
	cache_save(scan);
	model_release(&scan->model);
	vector_each (spool, &scan->spools) {
		spool_release(*spool);
		free(*spool);
	}
	vector_each (landmark, &scan->landmarks)
		landmark_release(landmark);
	free(scan->landmarks.items);
	free(scan->spools.items);
	free(scan->idle_spools.items);
	*scan = (struct scan){0};
}

struct spool *scan_borrow_spool(struct scan *scan)
{
	struct spool *spool;
	lock_acquire(&scan->lock);
	if (scan->idle_spools.count) {
		spool = scan->idle_spools.items[--scan->idle_spools.count];
	} else {
		spool = memory_array(1, sizeof(*spool));
		if (spool && !vector_add(&scan->spools, spool)) {
			free(spool);
			spool = NULL;
		}
	}
	lock_release(&scan->lock);
	return spool;
}

void scan_return_spool(struct scan *scan, struct spool *spool)
{
	if (!spool)
		return;
	lock_acquire(&scan->lock);
	vector_add(&scan->idle_spools, spool);
	lock_release(&scan->lock);
}
