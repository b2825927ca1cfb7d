#include "analysis/size/duplicates.h"

#include "analysis/size/parts.h"

struct search {
	const struct model *model;
	struct demangler *demangler;
	struct duplicates *duplicates;
	bool *is_copy; // by file
	struct names libraries, names;
	uint32_t *number_of_name; // plus one, by the model's number
};

static void search_release(struct search *search)
{
	free(search->is_copy);
	free(search->number_of_name);
	names_release(&search->libraries);
	names_release(&search->names);
}

static void add_number(struct buffer *into, uint64_t number)
{
	buffer_append(into, BYTES_IN(number));
}

// False if some of its code was not read, and so cannot be called the same as anything.
static bool describe_file(const struct host_file *file, struct buffer *into)
{
	into->size = 0;
	add_number(into, file->size);
	vector_each (entry, &file->entries) {
		const struct kernel_set *set = kernels_of(file, entry);
		if (!set && !stored_hash_of(file, entry))
			return false;
		buffer_add(into, target_name(entry->target).text);
		add_number(into, entry->offset);
		add_number(into, entry->stored_bytes);
		add_number(into, set ? set->other_hash : stored_hash_of(file, entry));
		for (size_t i = 0; set && i < set->count; i++) {
			add_number(into, set->items[i].name->hash);
			add_number(into, set->items[i].code_hash);
		}
	}
	return file->entries.count && !file->problems.count;
}

static int compare_file_sets(const void *a, const void *b)
{
	const struct identical_files *left = a;
	const struct identical_files *right = b;
	return IN_TURN(cost_compare(left->wasted, right->wasted),
		       COMPARE(left->files.items[0], right->files.items[0]));
}

static void find_identical_files(struct search *search)
{
	struct duplicates *found = search->duplicates;
	bool is_weighed = model_is_weighed(search->model);
	AUTO_BUFFER description = {0};
	vector_each (file, &search->model->files) {
		if (!describe_file(file, &description))
			continue;
		struct identical_files *set = map_at(&found->files, buffer_view(&description),
						     (struct identical_files){0});
		if (!set || !vector_add(&set->files, file) || set->files.count == 1)
			continue;
		struct cost cost = {file->size, file->size, is_weighed ? file->in_package : 0};
		search->is_copy[file - search->model->files.items] = true;
		cost_add(&set->wasted, cost);
		cost_add(&found->wasted_by_files, cost);
	}

	size_t kept = 0;
	vector_each (set, &found->files)
		if (set->files.count > 1)
			found->files.items[kept++] = *set;
		else
			free(set->files.items);
	found->files.count = kept;
	vector_sort(&found->files, compare_file_sets);
}

static void note_copy(void *context, const struct part *part)
{
	struct search *search = context;
	if (part->kind != PART_KERNEL || search->is_copy[part->file - search->model->files.items])
		return;
	// The objects of a static library are linked into one program.
	const struct node *node = part->file->node;
	uintptr_t library = (uintptr_t)(node->in_static_library ? node->parent : node);
	uint32_t *name = &search->number_of_name[part->kernel->name->number];
	if (!*name)
		*name = 1 + (uint32_t)names_number(
				    &search->names,
				    bytes_of(demangled(search->demangler, part->kernel->name)));
	vector_add(&search->duplicates->copies,
		   (struct kernel_copy){part->file, part->entry, part->kernel, part->cost,
					names_number(&search->libraries, BYTES_IN(library)),
					*name});
}

static int compare_names(const struct kernel_copy *a, const struct kernel_copy *b)
{
	return IN_TURN(COMPARE(a->library, b->library), COMPARE(a->name, b->name));
}

// Two files may each have a private kernel of one name. True copies of machine code have one size,
// though the addresses in them differ; PTX has names where those would be.
static uint64_t likeness(const struct kernel_copy *copy)
{
	return copy->entry->target.kind == KIND_CUBIN ? copy->kernel->code_bytes
						      : copy->kernel->code_hash;
}

static int compare_code(const struct kernel_copy *a, const struct kernel_copy *b)
{
	return IN_TURN(compare_names(a, b), target_compare(a->entry->target, b->entry->target),
		       COMPARE(likeness(a), likeness(b)));
}

static int compare_copies(const void *a, const void *b)
{
	const struct kernel_copy *left = a;
	const struct kernel_copy *right = b;
	return IN_TURN(compare_code(left, right), COMPARE(left->file, right->file),
		       COMPARE(left->entry, right->entry), COMPARE(left->kernel, right->kernel));
}

static void add_duplicate(struct search *search, struct duplicate duplicate)
{
	struct duplicates *found = search->duplicates;
	for (size_t i = 1; i < duplicate.count; i++)
		cost_add(&duplicate.wasted, duplicate.items[i].cost);
	if (!found->all.count || compare_names(vector_last(&found->all)->items, duplicate.items))
		vector_add(
			&found->kernels,
			(struct duplicated_kernel){
				.name = demangled(search->demangler, duplicate.items->kernel->name),
				.first = found->all.count,
				.widest = found->all.count});
	if (!found->kernels.count || !vector_add(&found->all, duplicate))
		return;
	struct duplicated_kernel *kernel = vector_last(&found->kernels);
	const struct duplicate *added = vector_last(&found->all);
	kernel->targets += !kernel->count++ || !target_equal(added->items->entry->target,
							     added[-1].items->entry->target);
	if (added->count > found->all.items[kernel->widest].count)
		kernel->widest = found->all.count - 1;
	cost_add(&kernel->wasted, duplicate.wasted);
	cost_add(&found->wasted_by_kernels, duplicate.wasted);
}

static int compare_kernels(const void *a, const void *b)
{
	const struct duplicated_kernel *left = a;
	const struct duplicated_kernel *right = b;
	return IN_TURN(cost_compare(left->wasted, right->wasted),
		       COMPARE(left->first, right->first));
}

void duplicates_find(const struct model *model, const struct selection *selection,
		     struct demangler *demangler, struct duplicates *duplicates)
{
	AUTO(search_release)
	struct search search = {
		.model = model,
		.demangler = demangler,
		.duplicates = duplicates,
		.is_copy = memory_array(model->files.count, sizeof(bool)),
		.number_of_name = memory_array(model->kernel_names.all.count, sizeof(uint32_t))};
	if (!search.is_copy || !search.number_of_name)
		return;
	demangler_prepare(demangler, model);
	if (selection_is_everything(selection))
		find_identical_files(&search);
	parts_visit(model, &(struct partition){selection, PART_KERNEL, note_copy, &search});

	vector_sort(&duplicates->copies, compare_copies);
	vector_each (copy, &duplicates->copies) {
		struct duplicate run = {copy, 1, {0}};
		for (; copy < vector_last(&duplicates->copies) && !compare_code(copy, copy + 1);
		     copy++)
			run.count++;
		if (run.count > 1)
			add_duplicate(&search, run);
	}
	vector_sort(&duplicates->kernels, compare_kernels);
}

void duplicates_release(struct duplicates *duplicates)
{
	vector_each (set, &duplicates->files)
		free(set->files.items);
	map_release(&duplicates->files);
	free(duplicates->copies.items);
	free(duplicates->all.items);
	free(duplicates->kernels.items);
	*duplicates = (struct duplicates){0};
}
