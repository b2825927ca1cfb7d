#include "scan/host/placement.h"

#include <inttypes.h>

#include "base/text.h"

static const struct {
	const char *name;
	enum placement placement;
} container_sections[] = {
	{".nv_fatbin", PLACED_REGISTERED},
	{"__nv_relfatbin", PLACED_RELOCATABLE},
	// A PE image cuts names to eight bytes.
	{".nv_fatb", PLACED_REGISTERED},
	{"__nv_rel", PLACED_RELOCATABLE},
};

static int compare_regions(const void *a, const void *b)
{
	const struct region *left = a;
	const struct region *right = b;
	return IN_TURN(COMPARE(left->from, right->from),
		       COMPARE(right->only_containers, left->only_containers),
		       COMPARE(left->to, right->to));
}

static void remove_overlaps(region_list *regions)
{
	size_t kept = 0;
	vector_sort(regions, compare_regions);
	vector_each (region, regions) {
		struct region *last = kept ? &regions->items[kept - 1] : NULL;
		if (last && region->from < last->to && region->only_containers &&
		    !last->only_containers)
			last->to = region->from;
		else if (last)
			region->from = MAX(region->from, last->to);
		if (region->from < region->to)
			regions->items[kept++] = *region;
	}
	regions->count = kept;
}

void regions_of(const struct layout *layout, uint64_t file_size, region_list *regions)
{
	if (!layout->has_sections) {
		vector_add(regions, (struct region){0, file_size, "", PLACED_REGISTERED, false});
		return;
	}
	vector_each (section, &layout->sections) {
		struct region region = {
			.from = section->offset,
			.to = MIN(saturating_add(section->offset, section->size), file_size),
			.section = section->name ? section->name : "",
			.placement = section->name ? PLACED_IN_DATA : PLACED_REGISTERED,
		};
		array_each (known, container_sections)
			if (text_equal(known->name, region.section)) {
				region.placement = known->placement;
				region.only_containers = true;
			}
		if (region.only_containers || section->is_data)
			vector_add(regions, region);
	}
	remove_overlaps(regions);
}

struct placer {
	struct found_code *code;
	uint64_t kept_base;
	struct host_file *file;
	size_t next_container, next_fault, next_junk;
	size_t last_placed; // its index plus one
};

static void report(const struct placer *placer, const struct region *region,
		   const struct error *error)
{
	host_file_add_problem(placer->file, error, region->section);
}

static void report_faults(struct placer *placer, const struct region *region, size_t index)
{
	const struct found_code *code = placer->code;
	bool any = false;
	for (; placer->next_fault < code->faults.count; placer->next_fault++) {
		const struct found_fault *fault = &code->faults.items[placer->next_fault];
		if (fault->container > index)
			break;
		if (fault->container == index) {
			report(placer, region, &fault->error);
			any = true;
		}
	}
	if (!any) {
		struct error error;
		error_set(&error, ERROR_DAMAGED, code->containers.items[index].offset,
			  "the container is damaged, as are many before it");
		report(placer, region, &error);
	}
}

static bool place_container(struct placer *placer, const struct region *region, size_t index)
{
	const struct found_container *found = &placer->code->containers.items[index];
	struct host_file *file = placer->file;
	placer->last_placed = index + 1;
	if (found->faulty) {
		report_faults(placer, region, index);
	} else if (found->size > region->to - found->offset) {
		struct error error;
		error_set(&error, ERROR_DAMAGED, found->offset,
			  "the container claims %" PRIu64 " bytes, %" PRIu64
			  " remain in its section",
			  found->size, region->to - found->offset);
		report(placer, region, &error);
	}

	if (found->is_mark && !found->entry_count) {
		file->pruning = placer->code->pruning;
		return found->faulty;
	}
	// The file takes over the finder's array, and entries only ever move towards its start.
	if (found->entry_count)
		memmove(file->entries.items + file->entries.count,
			file->entries.items + found->first_entry,
			found->entry_count * sizeof(struct entry));
	file->entries.count += found->entry_count;
	struct container container = {
		.offset = found->offset,
		.size = found->size,
		.kept_at = placer->kept_base == NO_OFFSET ? found->kept_at
							  : placer->kept_base + found->offset,
		.entry_count = (uint32_t)found->entry_count,
		.placement = region->placement,
	};
	host_file_add_container(file, container, bytes_of(region->section));
	return found->faulty;
}

// With `explained`, the junk follows a faulty container, and is no news.
static void report_junk(struct placer *placer, const struct region *region, uint64_t until,
			bool explained)
{
	const struct found_code *code = placer->code;
	for (; placer->next_junk < code->junk.count; placer->next_junk++) {
		const struct found_junk *junk = &code->junk.items[placer->next_junk];
		if (junk->from >= until)
			break;
		if (junk->to > region->from && region->only_containers && !explained) {
			struct error error;
			error_set(&error, ERROR_DAMAGED, MAX(junk->from, region->from),
				  "no container header where one should be");
			report(placer, region, &error);
		}
		if (junk->to > until)
			break; // it reaches into the next region
	}
}

// A stream is searched before its sections are known. What looks like a container elsewhere may
// then have hidden the start of this one.
static void check_start_was_seen(const struct placer *placer, const struct region *region)
{
	const struct found_code *code = placer->code;
	if (!placer->next_container || placer->next_container == placer->last_placed)
		return;
	const struct found_container *before = &code->containers.items[placer->next_container - 1];
	if (before->offset + before->size > region->from) {
		struct error error;
		error_set(&error, ERROR_DAMAGED, before->offset,
			  "a container reaches into this section from outside it");
		report(placer, region, &error);
	}
}

static void place_region(struct placer *placer, const struct region *region)
{
	const struct found_code *code = placer->code;
	size_t before = placer->file->containers.count;
	bool after_fault = false;
	while (placer->next_container < code->containers.count &&
	       code->containers.items[placer->next_container].offset < region->from)
		placer->next_container++;
	check_start_was_seen(placer, region);

	for (; placer->next_container < code->containers.count; placer->next_container++) {
		const struct found_container *found =
			&code->containers.items[placer->next_container];
		if (found->offset >= region->to)
			break;
		if (!found->plausible && !region->only_containers)
			continue;
		report_junk(placer, region, found->offset, after_fault);
		after_fault = place_container(placer, region, placer->next_container);
	}

	if (placer->file->containers.count > before) {
		report_junk(placer, region, region->to, after_fault);
	} else if (region->only_containers) {
		struct error error;
		error_set(&error, ERROR_DAMAGED, region->from, "no valid container header");
		report(placer, region, &error);
	}
}

void place_found_code(struct found_code *code, const region_list *regions, uint64_t kept_base,
		      struct host_file *file)
{
	struct placer placer = {.code = code, .kept_base = kept_base, .file = file};
	file->entries = code->entries;
	file->entries.count = 0;
	code->entries = (entry_list){0};
	vector_each (region, regions)
		place_region(&placer, region);
}
