#include "model/coverage.h"

#define THOR_MAJOR 11 // no GPU of the desktop line has it

static size_t first_not_before(const struct coverage *coverage, struct target target)
{
	size_t low = 0;
	for (size_t high = coverage->targets.count; low < high;) {
		size_t middle = low + (high - low) / 2;
		if (target_compare(coverage->targets.items[middle].target, target) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct target_coverage *coverage_find(const struct coverage *coverage, struct target target)
{
	size_t at = first_not_before(coverage, target);
	return at < coverage->targets.count &&
			       target_equal(coverage->targets.items[at].target, target)
		       ? &coverage->targets.items[at]
		       : NULL;
}

static struct target_coverage *row_for(struct coverage *coverage, struct target target)
{
	size_t at = first_not_before(coverage, target);
	size_t count = coverage->targets.count;
	if (at >= count || !target_equal(coverage->targets.items[at].target, target)) {
		struct target_coverage row = {.target = target};
		if (!vector_add(&coverage->targets, row))
			return NULL;
		memmove(coverage->targets.items + at + 1, coverage->targets.items + at,
			(count - at) * sizeof(row));
		coverage->targets.items[at] = row;
	}
	return &coverage->targets.items[at];
}

static void widen(struct version_range *range, unsigned version)
{
	if (!version)
		return;
	range->oldest = range->oldest ? MIN(range->oldest, version) : version;
	range->newest = MAX(range->newest, version);
}

// nvcc adds a container without code to every link. The limits lie between its cubins and the
// smallest with a kernel, which have 1.2 KB for sm_35 and 2.8 KB for sm_75. They are only for show.
static bool is_substantial(const struct host_file *file, const struct container *container)
{
	entries_each (entry, file, container)
		if (entry->target.kind != KIND_CUBIN ||
		    entry->decoded_bytes > (entry->target.sm < 75 ? 1024 : 1700))
			return true;
	return false;
}

static void add_entry(struct coverage *coverage, bool substantial,
		      const struct container *container, const struct entry *entry)
{
	struct target_coverage *row = row_for(coverage, entry->target);
	if (!row)
		return;
	row->containers += row->last != container;
	row->registered += row->last != container && container->placement == PLACED_REGISTERED;
	row->substantial += row->last != container && substantial;
	row->last = container;
	row->entries++;
	row->obfuscated_entries += entry->obfuscated;
	row->stored_bytes += entry->stored_bytes;
	row->decoded_bytes = saturating_add(row->decoded_bytes, entry->decoded_bytes);
	coverage->obfuscated_entries += entry->obfuscated;
	coverage->stored_bytes += entry->stored_bytes;
	coverage->decoded_bytes = saturating_add(coverage->decoded_bytes, entry->decoded_bytes);
	coverage->codecs[entry->codec] = true;
	widen(&coverage->toolkit, entry->toolkit);
	if (kind_is_ptx_text(entry->target.kind))
		widen(&coverage->isa, entry_isa(entry));
}

// Older PTX does as well. So does newer, with a cubin for each major version up to it, as
// NVIDIA's device runtime has.
static bool input_stands_for(const struct host_file *file, const struct container *input,
			     struct target ptx)
{
	uint64_t majors = (uint64_t)1 << THOR_MAJOR;
	uint32_t oldest_ptx = UINT32_MAX;
	entries_each (entry, file, input) {
		struct target target = entry->target;
		if (target_equal(target, ptx))
			return true;
		if (target.kind == KIND_PTX && !target.suffix)
			oldest_ptx = MIN(oldest_ptx, target.sm);
		if (target.kind == KIND_CUBIN && !target.suffix &&
		    (target.sm % 10 == 0 || target.sm <= ptx.sm))
			majors |= (uint64_t)1 << MIN(target.sm / 10, 63U);
	}
	for (uint32_t sm = ptx.sm; sm < oldest_ptx; sm = (sm / 10 + 1) * 10)
		if (sm / 10 >= 63 || !(majors >> sm / 10 & 1) || oldest_ptx == UINT32_MAX)
			return false;
	return true;
}

bool link_inputs_stand_for(const struct host_file *file, struct target ptx)
{
	bool has_it = false;
	vector_each (container, &file->containers) {
		if (container_is_loadable(container) || !container->entry_count)
			continue;
		if (!input_stands_for(file, container, ptx))
			return false;
		has_it |= container_has_target(file, container, ptx);
	}
	return has_it && ptx.kind == KIND_PTX;
}

// Headers do not say how many links a file has, so one is counted. Its PTX weighs nothing here.
static void add_link_ptx(struct coverage *coverage, const struct host_file *file,
			 const struct selection *selection)
{
	enum { MOST_TARGETS = 64 };
	AUTO_FREE target_list targets = {0};
	bool has_link = false;
	vector_each (entry, &file->entries)
		if (entry->target.kind == KIND_PTX &&
		    !container_is_loadable(container_of(file, entry)) &&
		    targets.count < MOST_TARGETS)
			target_list_add(&targets, entry->target);
	for (size_t i = 0; targets.count && i < file->containers.count; i++)
		has_link |= container_may_be_linked(file, &file->containers.items[i]);
	vector_each (target, &targets) {
		if (!has_link || (selection && !selection_has(selection, *target)) ||
		    !link_inputs_stand_for(file, *target))
			continue;
		struct target_coverage *row = row_for(coverage, *target);
		if (!row)
			return;
		row->containers++;
		row->registered++;
		row->substantial++;
		row->relinked++;
	}
}

void coverage_add(struct coverage *coverage, const struct host_file *file,
		  const struct selection *selection)
{
	bool has_loadable = host_file_has_loadable(file);
	size_t inputs_before = coverage->by_placement[PLACED_RELOCATABLE];
	coverage->files += file->containers.count > 0;
	vector_each (container, &file->containers) {
		bool counts = container_is_loadable(container) || !has_loadable;
		coverage->by_placement[container->placement]++;
		bool substantial = is_substantial(file, container);
		coverage->containers += counts;
		coverage->substantial += counts && substantial;
		entries_each (entry, file, container)
			if (!counts)
				coverage->uncounted_bytes += entry->stored_bytes;
			else if (!selection || selection_has(selection, entry->target))
				add_entry(coverage, substantial, container, entry);
	}
	if (coverage->by_placement[PLACED_RELOCATABLE] > inputs_before)
		add_link_ptx(coverage, file, selection);
}

void coverage_release(struct coverage *coverage)
{
	free(coverage->targets.items);
	*coverage = (struct coverage){0};
}
