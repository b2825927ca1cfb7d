#include "analysis/size/parts.h"

struct cutter {
	const struct partition *partition;
	bool is_weighed;
	uint64_t package_left; // members may overlap in a damaged package, but the parts may not
};

const char *part_label(enum part_kind kind)
{
	static const char *const labels[PART_KINDS] = {
		[PART_SHARED] = "[symbols, tables and shared code]",
		[PART_ELF_TABLES] = "[ELF headers and padding]",
		[PART_UNSAVED] = "[cubins whose sections were not saved]",
		[PART_UNREAD] = "[entries that cannot be looked into]",
		[PART_UNSELECTED] = "[entries not selected]",
		[PART_RELOCATABLE] = "[relocatable code]",
		[PART_OTHER_FILES] = "[the rest of the package]",
		[PART_HEADERS] = "[headers]",
		[PART_PADDING] = "[padding]",
		[PART_HOST] = "[host code and data]",
	};
	return labels[kind];
}

static uint64_t take(uint64_t *from, uint64_t wanted)
{
	wanted = MIN(wanted, *from);
	*from -= wanted;
	return wanted;
}

static uint64_t scale(uint64_t amount, uint64_t part, uint64_t whole)
{
	return part >= whole ? amount : (uint64_t)((double)amount * (double)part / (double)whole);
}

// Takes that many decoded bytes, with their share of the others.
static struct cost take_decoded(struct cost *rest, uint64_t decoded)
{
	struct cost share = {0};
	if (!decoded)
		return share;
	share.stored = take(&rest->stored, scale(rest->stored, decoded, rest->decoded));
	share.packed = take(&rest->packed, scale(rest->packed, decoded, rest->decoded));
	share.decoded = take(&rest->decoded, decoded);
	return share;
}

// The same for bytes that are stored as they are.
static struct cost take_stored(struct cost *rest, uint64_t size)
{
	uint64_t packed = size ? take(&rest->packed, scale(rest->packed, size, rest->stored)) : 0;
	size = take(&rest->stored, size);
	return (struct cost){size, size, packed};
}

static void emit(const struct cutter *cutter, struct part part, enum part_kind kind,
		 struct cost cost)
{
	part.kind = kind;
	part.cost = cost;
	if (kind < PART_SHARED || cost.stored || cost.decoded || cost.packed)
		cutter->partition->visit(cutter->partition->context, &part);
}

static void cut_into_kernels(const struct cutter *cutter, struct part part, struct cost rest)
{
	const struct kernel_set *set = kernels_of(part.file, part.entry);
	if (set)
		vector_each (kernel, set) {
			part.kernel = kernel;
			emit(cutter, part, PART_KERNEL, take_decoded(&rest, kernel->file_bytes));
		}
	part.kernel = NULL;
	emit(cutter, part, set ? PART_SHARED : PART_UNREAD, rest);
}

static void cut_into_sections(const struct cutter *cutter, struct part part, struct cost rest)
{
	const struct kernel_set *set = kernels_of(part.file, part.entry);
	if (!set || !set->knows_sections) {
		emit(cutter, part, set ? PART_UNSAVED : PART_UNREAD, rest);
		return;
	}
	for (part.section = 0; part.section < SECTION_KINDS; part.section++)
		if (set->sections.of[part.section])
			emit(cutter, part, PART_SECTION,
			     take_decoded(&rest, set->sections.of[part.section]));
	emit(cutter, part, PART_ELF_TABLES, rest);
}

static void cut_payload(const struct cutter *cutter, struct part part, struct cost cost)
{
	const struct partition *partition = cutter->partition;
	if (!selection_has(partition->selection, part.entry->target))
		emit(cutter, part, PART_UNSELECTED, cost);
	else if (partition->finest == PART_KERNEL)
		cut_into_kernels(cutter, part, cost);
	else if (partition->finest == PART_SECTION && part.entry->target.kind == KIND_CUBIN)
		cut_into_sections(cutter, part, cost);
	else
		emit(cutter, part, PART_ENTRY, cost);
}

// `host` is what is left of the file.
static void cut_container(const struct cutter *cutter, const struct host_file *file,
			  const struct container *container, bool is_leftover, struct cost *host)
{
	struct part whole = {.file = file};
	struct cost headers = {.stored = container->size};
	take(&host->stored, container->size);
	entries_each (entry, file, container) {
		struct cost cost = entry_cost(file, entry, cutter->is_weighed);
		bool is_padded = entry->packed_bytes && !entry->group_bytes &&
				 entry->packed_bytes < entry->stored_bytes;
		cost.packed = take(&host->packed, cost.packed);
		headers.packed += take_stored(&cost, entry->header_bytes).packed;
		take(&headers.stored, entry->stored_bytes);
		if (is_padded)
			emit(cutter, whole, PART_PADDING,
			     take_stored(&cost, entry->stored_bytes - entry->packed_bytes));
		cost.decoded = entry->decoded_bytes;
		if (is_leftover)
			emit(cutter, whole, PART_RELOCATABLE, cost);
		else
			cut_payload(cutter, (struct part){.file = file, .entry = entry}, cost);
	}
	headers.decoded = headers.stored;
	emit(cutter, whole, PART_HEADERS, headers);
}

static void cut_file(struct cutter *cutter, const struct host_file *file)
{
	bool has_loadable = host_file_has_loadable(file);
	struct cost host = {.stored = file->size,
			    .packed = take(&cutter->package_left, file->in_package)};
	vector_each (container, &file->containers)
		cut_container(cutter, file, container,
			      has_loadable && !container_is_loadable(container), &host);
	host.decoded = host.stored;
	emit(cutter, (struct part){.file = file}, file->cpu ? PART_HOST : PART_PADDING, host);
}

void parts_visit(const struct model *model, const struct partition *partition)
{
	struct cutter cutter = {partition, model_is_weighed(model), 0};
	cutter.package_left = cutter.is_weighed ? model_package_bytes(model) : 0;
	vector_each (file, &model->files)
		if (file->containers.count)
			cut_file(&cutter, file);
	emit(&cutter, (struct part){0}, PART_OTHER_FILES,
	     (struct cost){.packed = cutter.package_left});
}
