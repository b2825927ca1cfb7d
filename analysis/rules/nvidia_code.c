#include "analysis/rules/nvidia_code.h"

// A run is passed over if this many containers, spread over it, have no name of NVIDIA's.
#define SAMPLES 32
// A shorter run with no narrow container is a source file with flags of its own.
#define SHORTEST_LIBRARY 3

struct run {
	const struct host_file *file;
	struct wants *wants;
	struct shape *shapes;
	size_t own, first, count;
};

// NOT_FOUND until it is known.
static size_t first_with_kernel(const struct host_file *file, const shape_list *shapes,
				struct wants *wants)
{
	struct search_pace pace = {0};
	for (size_t i = 0; i < shapes->count; i++) {
		const struct container *container = &file->containers.items[i];
		if (container->placement != PLACED_REGISTERED || !shapes->items[i].has_image)
			continue;
		if (container->has_kernel == FACT_YES)
			return pace.wanted ? NOT_FOUND : i;
		if (container->has_kernel == FACT_NO)
			pace.passed++;
		else if (want_and_pause(wants, file, i, &pace))
			break;
	}
	return NOT_FOUND;
}

static bool could_be_library(const struct run *run)
{
	bool has_plain = false;
	bool has_narrow = false;
	for (const struct shape *shape = run->shapes + run->first;
	     shape < run->shapes + run->first + run->count; shape++) {
		has_plain |= shape->plain_targets != 0;
		has_narrow |= shape->generations < run->shapes[run->own].generations;
	}
	return has_plain && (has_narrow || run->count >= SHORTEST_LIBRARY);
}

static bool has_named_sample(const struct run *run)
{
	size_t samples = MIN(run->count, SAMPLES);
	bool is_named = false;
	for (size_t i = 0; i < samples; i++) {
		size_t at = run->first + i * run->count / samples;
		holds_kernel(run->wants, run->file, at);
		is_named |= run->file->containers.items[at].is_nvidias == FACT_YES;
	}
	return is_named;
}

// The outermost container with a name of NVIDIA's, of which the run has one.
static size_t outermost_named(const struct run *run, bool from_end)
{
	struct search_pace pace = {0};
	for (size_t i = 0; i < run->count; i++) {
		size_t at = run->first + (from_end ? run->count - 1 - i : i);
		const struct container *container = &run->file->containers.items[at];
		if (container->is_nvidias == FACT_YES)
			return at;
		if (container->has_kernel != FACT_UNKNOWN)
			pace.passed++;
		else if (want_and_pause(run->wants, run->file, at, &pace))
			return at;
	}
	return run->first;
}

// What lies between two named containers is NVIDIA's. Beyond them, only a wide one with a list from
// in there is: that excuses nothing, and keeps it from vouching for the file's own code.
static void mark_by_names(const struct run *run)
{
	AUTO(names_release) struct names wide_lists = {0};
	size_t last = outermost_named(run, true);
	for (size_t at = outermost_named(run, false); at <= last; at++) {
		run->shapes[at].is_nvidias = true;
		if (run->shapes[at].generations >= WIDE_GENERATIONS)
			names_add(&wide_lists, BYTES_IN(run->shapes[at].plain_targets));
	}
	for (size_t at = run->first; at < run->first + run->count; at++)
		if (names_find(&wide_lists, BYTES_IN(run->shapes[at].plain_targets)))
			run->shapes[at].is_nvidias = true;
}

static bool has_cubin_missing_from(const struct host_file *file, size_t container, size_t other)
{
	enum { MOST_ENTRIES = 64 }; // the comparison is quadratic, and no real list is near this
	struct entry_span entries = container_entries(file, &file->containers.items[container]);
	if (entries.count > MOST_ENTRIES ||
	    file->containers.items[other].entry_count > MOST_ENTRIES)
		return false;
	vector_each (entry, &entries)
		if (entry->target.kind == KIND_CUBIN && !entry->target.suffix &&
		    !container_has_target(file, &file->containers.items[other], entry->target))
			return true;
	return false;
}

static void mark_by_lists(const struct run *run)
{
	AUTO_FREE index_list foreign = {0};
	for (size_t at = run->first; at < run->first + run->count; at++)
		if (run->shapes[at].generations >= WIDE_GENERATIONS &&
		    has_cubin_missing_from(run->file, at, run->own) &&
		    has_cubin_missing_from(run->file, run->own, at))
			vector_add(&foreign, at);
	bool is_foreign = count_with_kernels(run->wants, run->file, &foreign, 1);
	for (size_t at = run->first; at < run->first + run->count; at++)
		run->shapes[at].is_nvidias = is_foreign;
}

static bool has_several_lists(const shape_list *shapes)
{
	vector_each (shape, shapes)
		if (shape->plain_targets != shapes->items[0].plain_targets)
			return true;
	return false;
}

void nvidia_code_find(const struct host_file *file, bool trusts_lists, struct wants *wants,
		      shape_list *shapes)
{
	struct run run = {.file = file, .wants = wants, .shapes = shapes->items};
	if (!has_several_lists(shapes) ||
	    (run.own = first_with_kernel(file, shapes, wants)) == NOT_FOUND)
		return;
	for (; run.first < shapes->count; run.first += run.count + 1) {
		run.count = 0;
		while (run.first + run.count < shapes->count &&
		       run.shapes[run.first + run.count].plain_targets !=
			       run.shapes[run.own].plain_targets)
			run.count++;
		if (trusts_lists)
			mark_by_lists(&run);
		else if (could_be_library(&run) && has_named_sample(&run))
			mark_by_names(&run);
	}
}

void nvidia_code_mark_narrow(shape_list *shapes)
{
	bool has_wide = false;
	vector_each (shape, shapes)
		has_wide |= shape->generations >= WIDE_GENERATIONS;
	vector_each (shape, shapes)
		shape->is_nvidias = has_wide && shape->generations == 1;
}
