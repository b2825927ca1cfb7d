#include "analysis/size/sizes.h"

#include "analysis/size/parts.h"
#include "fatbin/kernel_name.h"

struct measuring {
	const struct size_request *request;
	struct sizes *sizes;
	struct cost overheads[PART_KINDS];
	uint32_t *row_of_name; // plus one
};

static const char *const section_labels[SECTION_KINDS] = {
	[SECTION_CODE] = "code",
	[SECTION_SECOND_CODE] = "code, second form (.nv.capmerc, .nv.merc)",
	[SECTION_CONSTANTS] = "constants",
	[SECTION_VARIABLES] = "initialised variables",
	[SECTION_ATTRIBUTES] = "attributes",
	[SECTION_SYMBOLS] = "symbols",
	[SECTION_RELOCATIONS] = "relocations",
	[SECTION_UNWIND] = "unwind tables",
	[SECTION_DEBUG] = "debug information",
};

static struct size_row *row_labelled(struct sizes *sizes, struct bytes label)
{
	struct size_row *row = map_at(&sizes->rows, label, (struct size_row){0});
	if (row)
		row->label = map_key(&sizes->rows, row)->text;
	return row;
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

static struct size_row *row_of_entry(struct measuring *measuring, const struct part *part)
{
	enum size_grouping grouping = measuring->request->grouping;
	struct target target = part->entry->target;
	if (grouping == SIZE_BY_TARGET)
		return row_labelled(measuring->sizes, bytes_of(target_name(target).text));
	if (grouping != SIZE_BY_FILE)
		return row_labelled(measuring->sizes, bytes_of(kind_of(target.kind)->name));
	struct size_row *row = row_labelled(measuring->sizes, bytes_of(part->file->node->path));
	if (row)
		row->file = part->file;
	return row;
}

static void charge(void *context, const struct part *part)
{
	struct measuring *measuring = context;
	struct size_row *row = NULL;
	if (part->kind == PART_ENTRY)
		row = row_of_entry(measuring, part);
	else if (part->kind == PART_KERNEL)
		row = row_of_kernel(measuring, part->kernel->name);
	else if (part->kind == PART_SECTION)
		row = row_labelled(measuring->sizes, bytes_of(section_labels[part->section]));
	cost_add(row ? &row->cost : &measuring->overheads[part->kind], part->cost);
	cost_add(&measuring->sizes->total, part->cost);
}

static int compare_rows(const void *a, const void *b)
{
	const struct size_row *left = a;
	const struct size_row *right = b;
	return IN_TURN(cost_compare(left->cost, right->cost), strcmp(left->label, right->label));
}

static void fold_rows(struct sizes *sizes, size_t top)
{
	if (!top || sizes->rows.count <= top)
		return;
	AUTO_FREE char *text = string_printf("[%zu more]", sizes->rows.count - top);
	const struct name *label = names_add(&sizes->rows.keys, bytes_of(text ? text : ""));
	struct size_row rest = {.label = label ? label->text : "", .is_overhead = true};
	for (; sizes->rows.count > top; sizes->rows.count--)
		cost_add(&rest.cost, vector_last(&sizes->rows)->cost);
	vector_add(&sizes->rows, rest);
}

void sizes_want(const struct model *model, const struct size_request *request, struct wants *wants)
{
	if (groups_by_name(request->grouping))
		selection_want(request->selection, model, WANT_RESOURCES, wants);
	if (request->grouping != SIZE_BY_SECTION)
		return;
	vector_each (file, &model->files)
		vector_each (entry, &file->entries)
			if (entry->target.kind == KIND_CUBIN &&
			    selection_has(request->selection, entry->target))
				want_kernels(wants, file, entry, WANT_RESOURCES);
}

void sizes_measure(const struct model *model, const struct size_request *request,
		   struct sizes *sizes)
{
	enum part_kind finest = request->grouping == SIZE_BY_SECTION ? PART_SECTION : PART_ENTRY;
	if (groups_by_name(request->grouping)) {
		finest = PART_KERNEL;
		demangler_prepare(request->demangler, model);
	}
	AUTO_FREE uint32_t *row_of_name =
		memory_array(model->kernel_names.all.count, sizeof(uint32_t));
	struct measuring measuring = {
		.request = request, .sizes = sizes, .row_of_name = row_of_name};
	if (!row_of_name)
		return;
	sizes->is_packed = model_is_weighed(model);
	parts_visit(model, &(struct partition){request->selection, finest, charge, &measuring});

	vector_sort(&sizes->rows, compare_rows);
	fold_rows(sizes, request->top);
	for (enum part_kind kind = PART_SHARED; kind < PART_KINDS; kind++) {
		struct cost cost = measuring.overheads[kind];
		if (cost.decoded || cost.stored || cost.packed || kind >= PART_HEADERS)
			vector_add(&sizes->rows,
				   (struct size_row){part_label(kind), NULL, cost, true});
	}
}

void sizes_release(struct sizes *sizes)
{
	map_release(&sizes->rows);
	*sizes = (struct sizes){0};
}
