#include "analysis/size/size_tree.h"

#include "analysis/size/parts.h"
#include "fatbin/kernel_name.h"

#define NODE_TEXT_BYTES 36

struct kernel_labels {
	const struct name *template, *whole;
};

struct builder {
	const struct model *model;
	struct size_tree *tree;
	struct demangler *demangler;
	struct kernel_labels *labels; // by the number of a kernel's name
};

static void builder_release(struct builder *builder)
{
	free(builder->labels);
}

bool model_can_give_kernels(const struct model *model)
{
	vector_each (file, &model->files)
		vector_each (entry, &file->entries)
			if (host_file_is_saved(file) && entry_is_readable_code(entry) &&
			    !kernels_of(file, entry))
				return false;
	return true;
}

static const struct name *label_of(struct builder *builder, const char *text)
{
	return names_add(&builder->tree->labels, bytes_of(text));
}

// Adds the cost to that child, which is made if need be, and returns its index.
static size_t charge(struct builder *builder, struct size_node child)
{
	struct size_tree *tree = builder->tree;
	uint64_t place[] = {child.parent, child.label ? child.label->number : 0};
	size_t index = names_number(&tree->nodes.keys, BYTES_IN(place));
	if (index < tree->nodes.count)
		cost_add(&tree->nodes.items[index].cost, child.cost);
	else
		vector_add(&tree->nodes, child);
	return index;
}

static struct kernel_labels labels_of(struct builder *builder, const struct name *name)
{
	struct kernel_labels *labels = &builder->labels[name->number];
	if (!labels->whole) {
		AUTO_BUFFER template = {0};
		const char *whole = demangled(builder->demangler, name);
		kernel_name_template(bytes_of(whole), &template);
		*labels = (struct kernel_labels){label_of(builder, buffer_text(&template)),
						 label_of(builder, whole)};
	}
	return *labels;
}

static void add_part(void *context, const struct part *part)
{
	struct builder *builder = context;
	struct size_node node = {.label = label_of(builder, ""), .cost = part->cost};
	node.parent = charge(builder, node);
	if (part->file) {
		struct size_node library = node;
		library.file = is_among_bare_cubins(builder->model, part->file) ? NULL : part->file;
		library.label = label_of(builder,
					 library.file ? part->file->node->path : BARE_CUBINS_LABEL);
		node.parent = charge(builder, library);
	}
	if (part->entry) {
		node.label = label_of(builder, target_name(part->entry->target).text);
		node.parent = charge(builder, node);
	}
	if (part->kernel) {
		struct kernel_labels labels = labels_of(builder, part->kernel->name);
		node.label = labels.template;
		node.parent = charge(builder, node);
		node.label = labels.whole;
		charge(builder, node);
	} else if (part->kind != PART_ENTRY) {
		node.label = label_of(builder, part_label(part->kind));
		node.is_overhead = true;
		charge(builder, node);
	}
}

// A parent weighs no less than its child, and so comes first.
static int compare_weights(const void *a, const void *b)
{
	const struct size_node *left = *(const struct size_node *const *)a;
	const struct size_node *right = *(const struct size_node *const *)b;
	uint64_t weights[] = {left->cost.stored + left->cost.packed,
			      right->cost.stored + right->cost.packed};
	return IN_TURN(COMPARE(weights[1], weights[0]), COMPARE(left, right));
}

static void choose_nodes(const struct size_tree *tree, size_t budget, bool *is_kept)
{
	AUTO_FREE VECTOR(const struct size_node *) ranked = {0};
	AUTO_FREE bool *is_named = memory_array(tree->labels.all.count, sizeof(bool));
	vector_each (node, &tree->nodes)
		vector_add(&ranked, node);
	if (memory_ran_out() || !is_named)
		return;
	vector_sort(&ranked, compare_weights);
	size_t used = 0;
	vector_each (node, &ranked) {
		const struct name *label = (*node)->label;
		used += NODE_TEXT_BYTES +
			(is_named[label->number] ? 0 : MIN(label->length, WIDEST_NAME));
		if (used > budget)
			return;
		is_named[label->number] = is_kept[*node - tree->nodes.items] = true;
	}
}

static void prune(struct size_tree *tree, size_t budget)
{
	AUTO_FREE bool *is_kept = memory_array(tree->nodes.count, sizeof(bool));
	AUTO_FREE size_t *moved_to = memory_array(tree->nodes.count, sizeof(size_t));
	size_t kept = 0;
	if (!is_kept || !moved_to || memory_ran_out())
		return;
	choose_nodes(tree, budget, is_kept);
	for (size_t i = 0; i < tree->nodes.count; i++) {
		struct size_node node = tree->nodes.items[i];
		if (is_kept[i]) {
			node.parent = moved_to[node.parent];
			tree->nodes.items[moved_to[i] = kept++] = node;
		} else if (is_kept[node.parent]) {
			tree->nodes.items[moved_to[node.parent]].omitted++;
		}
	}
	tree->omitted = tree->nodes.count - kept;
	tree->nodes.count = kept;
}

// Room that is left goes to the names: those of CUTLASS differ only far inside.
static size_t widest_label(const struct size_tree *tree, size_t budget)
{
	enum { MOST_TIMES = 8 };
	for (size_t width = (size_t)WIDEST_NAME * MOST_TIMES; width > WIDEST_NAME;
	     width -= WIDEST_NAME) {
		size_t used = tree->nodes.count * NODE_TEXT_BYTES;
		vector_each (label, &tree->labels.all)
			used += MIN((*label)->length, width);
		if (used <= budget)
			return width;
	}
	return WIDEST_NAME;
}

static int compare_sizes(const void *a, const void *b)
{
	const struct host_file *left = *(const struct host_file *const *)a;
	const struct host_file *right = *(const struct host_file *const *)b;
	return IN_TURN(COMPARE(right->size, left->size), COMPARE(left, right));
}

static void list_libraries(const struct model *model, struct size_tree *tree)
{
	vector_each (file, &model->files) {
		coverage_add(&tree->all, file, NULL);
		if (is_among_bare_cubins(model, file))
			coverage_add(&tree->cubins, file, NULL);
		else if (file->entries.count)
			vector_add(&tree->libraries, file);
	}
	vector_sort(&tree->libraries, compare_sizes);
}

void size_tree_make(const struct model *model, struct demangler *demangler, size_t budget,
		    struct size_tree *tree)
{
	AUTO(builder_release)
	struct builder builder = {.model = model,
				  .tree = tree,
				  .demangler = demangler,
				  .labels = memory_array(model->kernel_names.all.count,
							 sizeof(struct kernel_labels))};
	if (!builder.labels)
		return;
	tree->is_packed = model_is_weighed(model);
	tree->has_kernels = model_can_give_kernels(model);
	demangler_prepare(demangler, model);
	static const struct selection everything;
	parts_visit(model,
		    &(struct partition){&everything, tree->has_kernels ? PART_KERNEL : PART_ENTRY,
					add_part, &builder});
	tree->label_width = widest_label(tree, budget);
	prune(tree, budget);
	list_libraries(model, tree);
}

void size_tree_release(struct size_tree *tree)
{
	map_release(&tree->nodes);
	names_release(&tree->labels);
	free(tree->libraries.items);
	coverage_release(&tree->all);
	coverage_release(&tree->cubins);
	*tree = (struct size_tree){0};
}
