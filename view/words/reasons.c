#include "view/words/reasons.h"

#include "view/out/table.h"
#include "view/out/units.h"

#define RANGES_SHOWN 2

static const struct {
	const char *name, *why;
} reasons[REASON_COUNT] = {
	[REASON_OWN_CODE] = {"own_code", "the file's own code"},
	[REASON_STRICT] = {"strict", "--strict excuses nothing"},
	[REASON_MOSTLY_SUFFIXED] =
		{"mostly_suffixed",
		 "only a and f targets, but too little plain code stands beside it"},
	[REASON_NOTHING_ELSE] = {"nothing_else", "the file has no other kernels"},
	[REASON_NVIDIA_CORE] = {"nvidia_core",
				"NVIDIA's portable kernels: cubins for the most generations"},
	[REASON_DISPATCHER_CORE] = {"dispatcher_core",
				    "the portable core: cubins for the most generations"},
	[REASON_ONE_GPU_EACH] = {"one_gpu_each",
				 "each container is for one GPU, and the library picks"},
	[REASON_SUFFIXED] =
		{"suffixed",
		 "built for particular GPUs alone (a and f targets), beside plain code"},
	[REASON_NVIDIA_SINGLE_GPU] =
		{"nvidia_single_gpu",
		 "NVIDIA's kernels for particular GPUs: fewer generations than its core"},
	[REASON_DISPATCHER_SINGLE_GPU] =
		{"dispatcher_single_gpu",
		 "kernels for particular GPUs, in a library that picks at run time"},
	[REASON_BARE_IN_DATA] = {"bare_in_data",
				 "cubins or PTX in a data section, which the program picks from"},
	[REASON_LTO_ONLY] = {"lto_only", "LTO IR, which the program links at run time"},
	[REASON_LINK_INPUT] = {"link_input",
			       "an input of the device link, from which the driver can link again"},
	[REASON_SINGLE_GPU_INPUT] =
		{"single_gpu_input",
		 "an input of the device link, in code that picks its kernels "
		 "by GPU; only the link's result, a required container, is judged"},
	[REASON_NO_IMAGES] = {"no_images", "it holds no code"},
	[REASON_ALONE] = {"alone", "it is judged by itself"},
	[REASON_NAMED_FOR_BUILD] =
		{"named_for_build",
		 "the package's own module, or the largest library that this links"},
	[REASON_TOP_LEVEL] =
		{"top_level",
		 "at the top of the package, or the largest library that a module there links"},
	[REASON_NO_BETTER_MAIN] = {"no_better_main",
				   "no other file is more likely to be the main code"},
	[REASON_LINKED_BY_MAIN] = {"linked_by_main", "the main code links it"},
	[REASON_NOT_LINKED] = {"not_linked", "nothing shows that the main code links it"},
	[REASON_OPTIONAL_BY_USER] = {"optional_by_user", "named by --optional"},
	[REASON_OPTIONAL_BY_TABLE] = {"optional_by_table", "known to be optional"},
	[REASON_OTHER_CUDA] = {"other_cuda", "for another CUDA version than the framework's"},
	[REASON_COMPILER_INPUT] = {"compiler_input",
				   "IR for a compiler, beside the package's own kernels"},
	[REASON_SHADOWED] = {"shadowed", "another copy is loaded in its place"},
	[REASON_NO_KERNELS] = {"no_kernels", "it has no kernels"},
	[REASON_NAMED_FOR_GPU] = {"named_for_gpu", "one of several that are named for GPUs"},
	[REASON_BARE_CUBIN] = {"bare_cubin", "one of a set of bare cubins"},
	[REASON_CUDA_COPY] = {"cuda_copy", "one of several copies for different CUDA versions"},
};

static const char *const role_names[] = {
	[ROLE_REQUIRED] = "required", [ROLE_ONE_OF] = "one of",	  [ROLE_LINK_INPUT] = "link input",
	[ROLE_MAIN] = "main code",    [ROLE_LINKED] = "linked",	  [ROLE_SIDE] = "side file",
	[ROLE_EXCUSED] = "excused",   [ROLE_IGNORED] = "ignored",
};

const char *reason_name(enum reason reason)
{
	return reasons[reason].name;
}

void describe_reason(enum reason reason, const struct file_requirements *needs, struct buffer *into)
{
	buffer_add(into, reasons[reason].why);
	if (needs && reason == REASON_OPTIONAL_BY_TABLE)
		buffer_printf(into, ": %s", needs->library.optional_because);
	if (needs && reason == REASON_LINKED_BY_MAIN)
		buffer_printf(into, " (%s)", host_file_name(needs->linked_by->file));
}

const char *short_path(const struct model *model, const struct host_file *file)
{
	const struct node *top = file->node;
	bool is_import = model->operands.items[file->operand].is_interpreter;
	while (top->parent->kind != NODE_OPERAND)
		top = top->parent;
	if (!is_import && (model->operands.count > 1 || top == file->node))
		return file->node->path;
	if (distribution_of(file) || (is_import && file->build))
		return file->place ? file->place : file->node->path;
	if (is_import)
		return file->node->path;
	const char *inside = file->node->path + strlen(top->path);
	return inside + (*inside == '/' || *inside == ':');
}

const char *distribution_of(const struct host_file *file)
{
	return file->build && file->build->kind == NODE_DISTRIBUTION ? file->build->name : NULL;
}

// "1-154 255 ...", as `list` numbers them.
static void describe_numbers(const index_list *containers, struct buffer *into)
{
	for (size_t at = 0, ranges = 0; at < containers->count; at++, ranges++) {
		size_t first = containers->items[at];
		if (ranges == RANGES_SHOWN) {
			buffer_add(into, " ...");
			return;
		}
		while (at + 1 < containers->count &&
		       containers->items[at + 1] == containers->items[at] + 1)
			at++;
		buffer_printf(into, "%s%zu", ranges ? " " : "", first + 1);
		if (containers->items[at] > first)
			buffer_printf(into, "-%zu", containers->items[at] + 1);
	}
}

static void add_row(struct table *table, const struct file_requirements *needs,
		    const struct requirement *row)
{
	const struct container *container = requirement_container(needs, row);
	AUTO_FREE target_list targets = {0};
	AUTO_BUFFER text = {0};
	table_text(table, PLAIN, as_count(row->containers.count).text);
	describe_numbers(&row->containers, &text);
	table_text(table, DIM, buffer_text(&text));
	table_text(table, DIM, *container->section ? container->section : "-");
	entries_each (entry, needs->file, container)
		target_list_add(&targets, entry->target);
	text.size = 0;
	target_list_describe(&targets, &text);
	table_text(table, PLAIN, buffer_text(&text));
}

static void print_heading(struct output *out, const struct file_requirements *needs,
			  const struct requirement *row)
{
	bool is_excused = file_is_excused(needs) && reason_must_load(row->reason);
	enum reason reason =
		is_excused && row->reason == REASON_MOSTLY_SUFFIXED ? REASON_OWN_CODE : row->reason;
	print(out, ACCENT,
	      "  %s:", is_excused ? "excused with the file" : role_names[role_of(reason)]);
	print_line(out, PLAIN, " %s%s", reasons[reason].why,
		   row->shape.is_nvidias ? " (linked in statically)" : "");
}

static void print_rows_with(struct output *out, const struct file_requirements *needs,
			    enum reason reason)
{
	AUTO_TABLE table = table_start(out, 4);
	vector_each (row, &needs->rows) {
		if (row->reason != reason)
			continue;
		if (!table.columns.count) {
			print_heading(out, needs, row);
			table_columns(&table, RIGHT, "CONTAINERS");
			table_columns(&table, LEFT, "NUMBERS", "SECTION", "TARGETS");
		}
		add_row(&table, needs, row);
	}
}

static void print_file(struct output *out, const struct model *model,
		       const struct file_requirements *needs)
{
	static const char *const rules[] = {
		[RULE_DISPATCHING] = "; named as a library that picks its kernels at run time",
		[RULE_LAYERED] = "; known to add kernels for particular GPUs to a portable core",
		[RULE_FRAMEWORK] = "; known to keep kernels for particular GPUs in data sections",
		[RULE_BUNDLE] = "; known to hold only the kernels of static libraries",
		[RULE_ORDINARY] = ""};
	AUTO_BUFFER why = {0};
	describe_reason(needs->reason, needs, &why);
	buffer_add(&why, needs->library.is_nvidias
				 ? "; known as NVIDIA's, which picks its kernels at run time"
				 : rules[needs->library.rule]);
	array_each (place, needs->sets)
		if (place->set)
			buffer_printf(&why, "; %s", reasons[place->reason].why);
	print_blank_line(out);
	print(out, BOLD, "%s", short_path(model, needs->file));
	print_line(out, PLAIN, ": %s (%s)", role_names[role_of(needs->reason)], buffer_text(&why));
	// A bare cubin's one row would say nothing more.
	for (enum reason reason = 0; reason < REASON_COUNT && !host_file_is_bare_cubin(needs->file);
	     reason++)
		print_rows_with(out, needs, reason);
}

void print_requirements(struct output *out, const struct requirements *requirements)
{
	print_blank_line(out);
	print_line(out, BOLD,
		   "What is required, on any GPU. A container without kernels needs no image.");
	vector_each (needs, &requirements->files)
		if (needs->file->containers.count)
			print_file(out, requirements->model, needs);
}
