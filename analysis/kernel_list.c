#include "analysis/kernel_list.h"

struct listing {
	const struct model *model;
	const struct kernel_request *request;
	struct kernel_list *list;
	// By the number of a name.
	enum match { UNTRIED, MATCHES, DIFFERS } * matches;
	size_t *hidden_in; // the last file, plus one, where it must not be listed (again)
};

static bool is_missing_target(const struct listing *listing, const struct entry *entry)
{
	return target_list_has(&listing->request->missing, entry->target);
}

static bool is_chosen(const struct kernel_request *request, const struct host_file *file,
		      const struct entry *entry)
{
	return selection_has(request->selection, entry->target) &&
	       image_is_chosen(file, entry, &request->platform);
}

static bool is_compared(const struct listing *listing, const struct host_file *file,
			const struct entry *entry)
{
	return !listing->request->missing.count ||
	       container_is_loadable(container_of(file, entry)) || !host_file_has_loadable(file);
}

static bool matches(struct listing *listing, const struct name *name)
{
	enum match *match = &listing->matches[name->number];
	if (*match == UNTRIED)
		*match = kernel_matches(listing->request->demangler, name,
					&listing->request->patterns)
				 ? MATCHES
				 : DIFFERS;
	return *match == MATCHES;
}

static uint64_t weight_of(const struct kernel *kernel, enum kernel_order order)
{
	// An unknown number of spills wraps around to 0, below a known 0.
	return order == BY_SPILLS      ? kernel->marks.spills + 1U
	       : order == BY_CODE      ? kernel->code_bytes
	       : order == BY_REGISTERS ? kernel->registers
	       : order == BY_SHARED    ? kernel->shared_bytes
	       : order == BY_STACK     ? kernel->stack_bytes
	       : order == BY_CONSTANT  ? kernel->constant_bytes
				       : 0;
}

// False if an entry of that target was not read: its kernels would all look missing.
static bool hide_those_present(struct listing *listing, const struct host_file *file, size_t mark)
{
	vector_each (entry, &file->entries) {
		if (!is_missing_target(listing, entry) || !is_compared(listing, file, entry))
			continue;
		const struct kernel_set *set = kernels_of(file, entry);
		if (!set)
			return false;
		vector_each (kernel, set)
			listing->hidden_in[kernel->name->number] = mark;
	}
	return true;
}

static void collect_file(struct listing *listing, const struct host_file *file,
			 enum kernel_order order)
{
	size_t mark = (size_t)(file - listing->model->files.items) + 1;
	bool once_each = listing->request->names_only || listing->request->missing.count;
	if (!hide_those_present(listing, file, mark)) {
		listing->list->cannot_tell = true;
		return;
	}
	vector_each (entry, &file->entries) {
		const struct kernel_set *set = kernels_of(file, entry);
		if (!set || !is_chosen(listing->request, file, entry) ||
		    !is_compared(listing, file, entry))
			continue;
		vector_each (kernel, set) {
			size_t *hidden_in = &listing->hidden_in[kernel->name->number];
			if (*hidden_in == mark || !matches(listing, kernel->name))
				continue;
			*hidden_in = once_each ? mark : 0;
			struct kernel_row row = {file,
						 entry,
						 kernel,
						 "",
						 weight_of(kernel, order),
						 listing->list->rows.count,
						 {0}};
			if (order == BY_NAME)
				row.label = demangled(listing->request->demangler, kernel->name);
			vector_add(&listing->list->rows, row);
		}
	}
}

static int compare_rows(const void *a, const void *b)
{
	const struct kernel_row *left = a;
	const struct kernel_row *right = b;
	if (left->weight != right->weight)
		return COMPARE(right->weight, left->weight);
	int by_label = left->label == right->label ? 0 : strcmp(left->label, right->label);
	return by_label ? by_label : COMPARE(left->position, right->position);
}

static int compare_within_files(const void *a, const void *b)
{
	const struct kernel_row *left = a;
	const struct kernel_row *right = b;
	return IN_TURN(COMPARE(left->file, right->file), compare_rows(a, b));
}

static void collect(struct listing *listing)
{
	const struct kernel_request *request = listing->request;
	enum kernel_order order = request->order == BY_FILE && request->top && !request->names_only
					  ? BY_CODE
					  : request->order;
	size_t names = listing->model->kernel_names.all.count;
	listing->matches = memory_array(names, sizeof(*listing->matches));
	listing->hidden_in = memory_array(names, sizeof(*listing->hidden_in));
	if (!listing->matches || !listing->hidden_in)
		return;
	vector_each (file, &listing->model->files)
		collect_file(listing, file, order);

	if (request->top) {
		vector_sort(&listing->list->rows, compare_rows);
		listing->list->rows.count = (size_t)MIN(listing->list->rows.count, request->top);
	}
	if (order != BY_FILE)
		vector_sort(&listing->list->rows, compare_within_files);
	vector_each (row, &listing->list->rows)
		if (request->platform.sm)
			row->occupancy = occupancy_of(row->kernel, row->entry->target,
						      request->platform.sm, request->block);
}

void kernel_list_make(const struct model *model, const struct kernel_request *request,
		      struct wants *wants, struct kernel_list *list)
{
	struct listing listing = {.model = model, .request = request, .list = list};
	*list = (struct kernel_list){0};
	vector_each (file, &model->files)
		vector_each (entry, &file->entries) {
			bool is_selected = is_chosen(request, file, entry);
			list->chosen += is_selected;
			list->undecodable +=
				is_selected && !entry_is_readable_code(entry) && !entry->broken;
			if (is_selected || is_missing_target(&listing, entry))
				want_kernels(wants, file, entry,
					     request->names_only ? WANT_NAMES : WANT_RESOURCES);
		}
	if (wants_any(wants, model))
		return;
	if (!request->top || request->patterns.count)
		demangler_prepare(request->demangler, model);
	collect(&listing);
	free(listing.matches);
	free(listing.hidden_in);
}
