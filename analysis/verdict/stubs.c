#include "analysis/verdict/stubs.h"

// A kernel up to this size is a sliver if it is so many times larger for another target. PTX is
// text, in which a long name stands many times.
#define LARGEST_SLIVER (2 * KIB)
#define SLIVER_RATIO 16

static enum kernel_body body_of(const struct kernel_set *set, size_t index)
{
	return set->bodies ? set->bodies[index] : BODY_WORKS;
}

static bool is_suspect(const struct entry *entry, const struct kernel_set *set, size_t index)
{
	return body_of(set, index) != BODY_WORKS ||
	       (set->items[index].code_bytes <= LARGEST_SLIVER &&
		(entry->target.kind == KIND_CUBIN || !set->bodies));
}

// What the container's other images make of one kernel.
struct elsewhere {
	uint32_t largest; // of those that do work
	struct target target;
	bool is_in_other_target;
};

typedef MAP(struct elsewhere) suspect_map; // by name

static void look_elsewhere(const struct host_file *file, const struct entry *loaded,
			   const suspect_map *suspects, struct wants *wants)
{
	entries_each (entry, file, container_of(file, loaded)) {
		const struct kernel_set *set = kernels_of(file, entry);
		want_kernels(wants, file, entry, WANT_BODIES);
		for (size_t i = 0; set && entry != loaded && i < set->count; i++) {
			struct elsewhere *other = map_find(suspects, ADDRESS(set->items[i].name));
			if (!other)
				continue;
			// The length of PTX says little about machine code.
			uint32_t size = entry->target.kind == KIND_CUBIN ||
							loaded->target.kind != KIND_CUBIN
						? set->items[i].code_bytes
						: 1;
			other->is_in_other_target |= entry->target.sm != loaded->target.sm ||
						     entry->target.suffix != loaded->target.suffix;
			if (body_of(set, i) == BODY_WORKS && size > other->largest) {
				other->largest = size;
				other->target = entry->target;
			}
		}
	}
}

// CUB and others launch an empty kernel on purpose, to ask the driver about the module.
static bool is_empty_on_purpose(const struct name *name, const struct elsewhere *other)
{
	return strstr(name->text, "EmptyKernel") || (!other->largest && other->is_in_other_target);
}

static void examine(const struct entry *entry, struct wants *wants, struct file_stubs *into)
{
	const struct kernel_set *set = kernels_of(into->file, entry);
	AUTO_MAP suspect_map suspects = {0};
	want_kernels(wants, into->file, entry, WANT_BODIES);
	if (!set)
		return;
	into->kernels += set->count;
	into->by_size_only |= !set->bodies;
	for (size_t i = 0; i < set->count; i++)
		if (is_suspect(entry, set, i))
			map_at(&suspects, ADDRESS(set->items[i].name), (struct elsewhere){0});
	if (!suspects.count)
		return;
	look_elsewhere(into->file, entry, &suspects, wants);

	for (size_t i = 0; i < set->count; i++) {
		const struct kernel *kernel = &set->items[i];
		const struct elsewhere *other = map_find(&suspects, ADDRESS(kernel->name));
		if (!other)
			continue;
		enum kernel_body body = body_of(set, i);
		struct stub stub = {kernel->name,
				    body == BODY_TRAPS	   ? STUB_TRAPS
				    : body == BODY_RETURNS ? STUB_RETURNS
							   : STUB_SLIVER,
				    entry->target, other->target};
		if (stub.sign == STUB_SLIVER
			    ? other->largest / SLIVER_RATIO >= kernel->code_bytes && other->largest
			    : stub.sign == STUB_TRAPS || !is_empty_on_purpose(kernel->name, other))
			vector_add(&into->stubs, stub);
	}
}

static void examine_file(const struct answer *answer, const struct file_verdict *result,
			 struct wants *wants, struct file_stubs *into)
{
	const struct host_file *file = into->file;
	vector_each (container, &file->containers) {
		// After a new link, the inputs' images are the ones that run.
		if (!container_is_loadable(container) && !result->is_relinked &&
		    !result->needs->is_relocatable)
			continue;
		struct image_choice choice = image_choose(file, container, &answer->platform);
		if (choice.outcome <= OUTCOME_DOUBTFUL && entry_is_readable_code(choice.entry))
			examine(choice.entry, wants, into);
	}
}

void stubs_find(const struct answer *answer, struct wants *wants, stub_list *files)
{
	vector_each (result, &answer->files) {
		struct file_stubs found = {.file = result->needs->file};
		// Another of its set is what would be loaded.
		bool is_passed_over = !result->counts && !file_is_excused(result->needs);
		if (result->has_kernels && result->verdict != VERDICT_NONE && !is_passed_over)
			examine_file(answer, result, wants, &found);
		if ((!found.stubs.count && !found.by_size_only) || !vector_add(files, found))
			free(found.stubs.items);
	}
}

void stubs_release(stub_list *files)
{
	vector_each (file, files)
		free(file->stubs.items);
	free(files->items);
}
