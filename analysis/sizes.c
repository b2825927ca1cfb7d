#include "analysis/sizes.h"

#include "fatbin/kernel_name.h"

enum overhead { REST, SHARED, UNREAD, UNSELECTED, RELOCATABLE, HEADERS, PADDING, HOST, OVERHEADS };

static const char *const overhead_labels[OVERHEADS] = {
	[SHARED] = "[symbols, tables and shared code]",
	[UNREAD] = "[entries that cannot be looked into]",
	[UNSELECTED] = "[entries not selected]",
	[RELOCATABLE] = "[relocatable code]",
	[HEADERS] = "[headers]",
	[PADDING] = "[padding]",
	[HOST] = "[host code and data]",
};

struct measuring {
	const struct size_request *request;
	struct sizes *sizes; // until the end, its rows go by the number of their label
	struct size_row overheads[OVERHEADS];
	uint32_t *row_of_name; // plus one
};

static void charge(struct size_row *row, uint64_t stored, uint64_t decoded)
{
	if (!row)
		return;
	row->stored_bytes += stored;
	row->decoded_bytes += decoded;
}

static struct size_row *row_labelled(struct sizes *sizes, struct bytes label)
{
	const struct name *name = names_add(&sizes->labels, label);
	if (name && name->number == sizes->rows.count)
		vector_add(&sizes->rows, (struct size_row){.label = name->text});
	return name && name->number < sizes->rows.count ? &sizes->rows.items[name->number] : NULL;
}

static struct size_row *row_of_kernel(struct measuring *measuring, const struct name *name)
{
	const struct size_request *request = measuring->request;
	uint32_t *known = &measuring->row_of_name[name->number];
	if (*known)
		return &measuring->sizes->rows.items[*known - 1];
	AUTO_BUFFER template = {0};
	struct bytes label = bytes_of(demangled(request->demangler, name));
	if (request->grouping == SIZE_BY_TEMPLATE) {
		kernel_name_template(label, &template);
		label = buffer_view(&template);
	}
	struct size_row *row = row_labelled(measuring->sizes, label);
	if (row)
		*known = (uint32_t)(row - measuring->sizes->rows.items) + 1;
	return row;
}

static void charge_kernels(struct measuring *measuring, const struct kernel_set *set,
			   uint64_t stored, uint64_t decoded)
{
	double ratio = decoded ? (double)stored / (double)decoded : 0;
	vector_each (kernel, set) {
		uint64_t own = MIN(kernel->file_bytes, decoded);
		uint64_t share = MIN((uint64_t)((double)own * ratio), stored);
		charge(row_of_kernel(measuring, kernel->name), share, own);
		stored -= share;
		decoded -= own;
	}
	charge(&measuring->overheads[SHARED], stored, decoded);
}

static void charge_entry(struct measuring *measuring, const struct host_file *file,
			 const struct entry *entry, bool is_leftover)
{
	enum size_grouping grouping = measuring->request->grouping;
	bool is_padded = entry->packed_bytes && !entry->group_bytes;
	uint64_t stored =
		is_padded ? MIN(entry->packed_bytes, entry->stored_bytes) : entry->stored_bytes;
	uint64_t padding = entry->stored_bytes - stored;
	struct target_name target = target_name(entry->target);
	struct size_row *row = NULL;
	charge(&measuring->overheads[PADDING], padding, padding);

	if (is_leftover)
		row = &measuring->overheads[RELOCATABLE];
	else if (!selection_has(measuring->request->selection, entry->target))
		row = &measuring->overheads[UNSELECTED];
	else if (grouping < SIZE_BY_KERNEL)
		row = row_labelled(measuring->sizes,
				   bytes_of(grouping == SIZE_BY_TARGET ? target.text
					    : grouping == SIZE_BY_FILE
						    ? file->node->path
						    : kind_of(entry->target.kind)->name));
	else if (kernels_of(file, entry))
		charge_kernels(measuring, kernels_of(file, entry), stored, entry->decoded_bytes);
	else
		row = &measuring->overheads[UNREAD];
	charge(row, stored, entry->decoded_bytes);
}

static void charge_file(struct measuring *measuring, const struct host_file *file)
{
	bool has_loadable = host_file_has_loadable(file);
	uint64_t host = file->size;
	vector_each (container, &file->containers) {
		struct entry_span entries = container_entries(file, container);
		uint64_t headers = container->size;
		host -= MIN(host, container->size);
		vector_each (entry, &entries) {
			headers -= MIN(headers, entry->stored_bytes);
			charge_entry(measuring, file, entry,
				     has_loadable && !container_is_loadable(container));
		}
		charge(&measuring->overheads[HEADERS], headers, headers);
	}
	charge(&measuring->overheads[*file->cpu ? HOST : PADDING], host, host);
}

static int compare_rows(const void *a, const void *b)
{
	const struct size_row *left = a;
	const struct size_row *right = b;
	return left->stored_bytes != right->stored_bytes
		       ? COMPARE(right->stored_bytes, left->stored_bytes)
		       : strcmp(left->label, right->label);
}

static void finish(struct measuring *measuring)
{
	struct sizes *sizes = measuring->sizes;
	size_t top = measuring->request->top;
	vector_sort(&sizes->rows, compare_rows);
	AUTO_FREE char *rest =
		string_printf("[%zu more]", sizes->rows.count - MIN(top, sizes->rows.count));
	const struct name *rest_label = names_add(&sizes->labels, bytes_of(rest ? rest : ""));
	for (; top && sizes->rows.count > top; sizes->rows.count--)
		charge(&measuring->overheads[REST], vector_last(&sizes->rows)->stored_bytes,
		       vector_last(&sizes->rows)->decoded_bytes);

	for (enum overhead i = 0; i < OVERHEADS && rest_label; i++) {
		struct size_row row = measuring->overheads[i];
		row.label = i == REST ? rest_label->text : overhead_labels[i];
		row.is_overhead = true;
		if (row.decoded_bytes || row.stored_bytes || i >= HEADERS)
			vector_add(&sizes->rows, row);
	}
	vector_each (row, &sizes->rows) {
		sizes->stored_bytes += row->stored_bytes;
		sizes->decoded_bytes += row->decoded_bytes;
	}
}

void sizes_measure(const struct model *model, const struct size_request *request,
		   struct wants *wants, struct sizes *sizes)
{
	if (request->grouping >= SIZE_BY_KERNEL)
		selection_want(request->selection, model, WANT_RESOURCES, wants);
	if (wants_any(wants, model))
		return;
	if (request->grouping >= SIZE_BY_KERNEL)
		demangler_prepare(request->demangler, model);
	AUTO_FREE uint32_t *row_of_name =
		memory_array(model->kernel_names.all.count, sizeof(uint32_t));
	struct measuring measuring = {
		.request = request, .sizes = sizes, .row_of_name = row_of_name};
	if (!row_of_name)
		return;
	vector_each (file, &model->files)
		if (file->containers.count)
			charge_file(&measuring, file);
	finish(&measuring);
}

void sizes_release(struct sizes *sizes)
{
	free(sizes->rows.items);
	names_release(&sizes->labels);
	*sizes = (struct sizes){0};
}
