#include "scan/inputs.h"

#define LARGEST_USUAL_SM 255 // a cubin's header has eight bits for it
#define MOST_ODD_TARGETS 1000

struct scan {
	const struct scan_options *options;
	struct inventory *inventory;
	input_list inputs;
	struct found_files *found; // by input
};

static void scan_input(void *context, size_t index, unsigned worker)
{
	const struct scan *scan = context;
	const struct input *input = &scan->inputs.items[index];
	unsigned threads = scan->options->reading.threads;
	struct visit visit = {.options = scan->options,
			      .inventory = scan->inventory,
			      .found = &scan->found[index],
			      .only = input->member,
			      .threads = (unsigned)MAX(threads / scan->inputs.count, 1),
			      .path = input->path ? input->path : STANDARD_INPUT_NAME,
			      .named_by_user = input->named_by_user};
	(void)worker;
	if (input->fault) {
		visit_report(&visit, input->fault);
		return;
	}
	visit_disk_file(&visit, input->path, !input->named_by_user);
	if (!input->member || visit.found->met_member)
		return;

	// A file that is no package has no members, whatever code it holds itself.
	vector_each (file, &visit.found->files)
		host_file_drop_code(file);
	struct error error;
	error_set(&error, ERROR_IO, NO_OFFSET,
		  "there is no such member; give its whole path in the package, or find it with "
		  "--include NAME");
	visit.path = input->member;
	visit_report(&visit, &error);
}

static void begin(const char *const paths[], size_t count, const struct scan_options *options,
		  struct inventory *inventory)
{
	inventory->reading = options->reading;
	inventory->lock = LOCK_INIT;
	for (size_t i = 0; i < count; i++)
		vector_add(&inventory->operands, (struct operand){.path = paths[i]});
}

static void adopt(struct inventory *inventory, size_t operand, struct found_files *found)
{
	struct tally *tally = &inventory->operands.items[operand].tally;
	struct found_files all = {.files = inventory->files, .tally = *tally};
	vector_each (file, &found->files)
		file->operand = operand;
	found_files_merge(&all, found);
	inventory->files = all.files;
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
static void bound_targets(struct inventory *inventory)
{
	AUTO_FREE target_list odd = {0};
	struct error error;
	vector_each (file, &inventory->files)
		if (!add_odd_targets(file, &odd)) {
			error_set(&error, ERROR_DAMAGED, NO_OFFSET,
				  "the input names more than %d targets that no toolkit has",
				  MOST_ODD_TARGETS);
			host_file_drop_code(file);
			host_file_add_problem(file, &error, NULL);
		}
}

void scan_paths(const char *const paths[], size_t count, const struct scan_options *options,
		struct inventory *inventory)
{
	struct scan scan = {.options = options, .inventory = inventory};
	begin(paths, count, options, inventory);
	inputs_collect(options, inventory, &scan.inputs);

	uint64_t total = 0;
	vector_each (input, &scan.inputs)
		total += input->size;
	progress_begin(options->reading.progress, "reading", total);
	scan.found = memory_array(scan.inputs.count, sizeof(*scan.found));
	if (scan.found) {
		parallel_for(scan.inputs.count, options->reading.threads, scan_input, &scan);
		for (size_t i = 0; i < scan.inputs.count; i++)
			adopt(inventory, scan.inputs.items[i].operand, &scan.found[i]);
	}
	bound_targets(inventory);
	free(scan.found);
	inputs_release(&scan.inputs);
}

void scan_reader(struct reader *input, const char *name, const struct scan_options *options,
		 struct inventory *inventory)
{
	struct found_files found = {0};
	struct expansion expansion = {.limits = &options->reading.limits,
				      .input_bytes = input->source.size};
	begin(&name, 1, options, inventory);
	if (!inventory->operands.count)
		return;
	visit_contents(&(struct visit){.options = options,
				       .inventory = inventory,
				       .found = &found,
				       .expansion = &expansion,
				       .threads = options->reading.threads,
				       .path = name,
				       .named_by_user = true},
		       input);
	adopt(inventory, 0, &found);
	bound_targets(inventory);
}
