#include "analysis/roles.h"

#include "scan/probe.h"

// What the rules look at in a container.
struct shape {
	size_t container;
	uint64_t set;	      // a hash of its targets, in any order
	unsigned generations; // the major versions that it has cubins for
	bool only_suffixed;   // every image is an `a` or an `f`
	bool is_general;
};

typedef VECTOR(struct shape) shape_list;

static bool is_image(const struct entry *entry)
{
	return entry->target.kind != KIND_LTO_IR && entry->target.kind != KIND_INDEX;
}

// False for a container without images.
static bool shape_of(const struct host_file *file, size_t index, struct shape *shape)
{
	struct entry_span entries = container_entries(file, &file->containers.items[index]);
	uint64_t majors = 0;
	bool has_image = false;
	*shape = (struct shape){.container = index, .only_suffixed = true};
	vector_each (entry, &entries) {
		struct target target = entry->target;
		uint32_t key[] = {target.sm, target.kind, (uint32_t)target.suffix};
		if (!is_image(entry))
			continue;
		has_image = true;
		shape->set += bytes_hash((struct bytes){(uint8_t *)key, sizeof(key)});
		shape->only_suffixed &= target.suffix != 0;
		if (target.kind == KIND_CUBIN)
			majors |= (uint64_t)1 << MIN(target.sm / 10, 63U);
	}
	shape->generations = (unsigned)__builtin_popcountll(majors);
	return has_image;
}

static int compare_sets(const void *a, const void *b)
{
	const struct shape *left = a;
	const struct shape *right = b;
	return left->set != right->set ? COMPARE(left->set, right->set)
				       : COMPARE(left->container, right->container);
}

static int compare_containers(const void *a, const void *b)
{
	return COMPARE(((const struct shape *)a)->container, ((const struct shape *)b)->container);
}

static size_t run_length(const shape_list *shapes, size_t start)
{
	size_t end = start;
	while (end < shapes->count && shapes->items[end].set == shapes->items[start].set)
		end++;
	return end - start;
}

// Where several sets tie, all of them count.
static void mark_most_frequent(shape_list *shapes)
{
	size_t longest = 0;
	vector_sort(shapes, compare_sets);
	for (size_t at = 0; at < shapes->count; at += run_length(shapes, at))
		longest = MAX(longest, run_length(shapes, at));
	for (size_t at = 0, length; at < shapes->count; at += length) {
		length = run_length(shapes, at);
		for (size_t i = 0; length == longest && i < length; i++)
			shapes->items[at + i].is_general = true;
	}
	vector_sort(shapes, compare_containers);
}

static void mark_ordinary(shape_list *shapes)
{
	vector_each (shape, shapes)
		shape->is_general = !shape->only_suffixed;
	mark_most_frequent(shapes);
}

// The most generations in a container that holds a kernel.
static unsigned widest_span(struct inventory *inventory, struct host_file *file,
			    const shape_list *shapes)
{
	unsigned widest = 0;
	vector_each (shape, shapes)
		widest = MAX(widest, shape->generations);
	for (; widest > 1; widest--) {
		AUTO_FREE index_list containers = {0};
		vector_each (shape, shapes)
			if (shape->generations == widest)
				vector_add(&containers, shape->container);
		if (probe_any_has_kernel(inventory, file, &containers))
			break;
	}
	return widest;
}

static bool in_same_archive(const struct host_file *a, const struct host_file *b)
{
	return a->in_static_library && b->in_static_library && a->name_at == b->name_at &&
	       strncmp(a->path, b->path, a->name_at) == 0;
}

// In a static library, the portable core and the single-GPU kernels are separate members.
static unsigned archive_span(const struct inventory *inventory, struct host_file *file)
{
	struct host_file *first = file;
	struct host_file *end = file + 1;
	if (file->archive_span)
		return file->archive_span;
	while (first > inventory->files.items && in_same_archive(file, first - 1))
		first--;
	while (end <= vector_last(&inventory->files) && in_same_archive(file, end))
		end++;

	unsigned span = 1;
	for (const struct host_file *member = first; member < end; member++)
		for (size_t i = 0; i < member->containers.count; i++) {
			struct shape shape;
			shape_of(member, i, &shape);
			span = MAX(span, shape.generations);
		}
	for (struct host_file *member = first; member < end; member++)
		member->archive_span = span;
	return span;
}

static void mark_widest(struct inventory *inventory, struct host_file *file, shape_list *shapes,
			struct roles *roles)
{
	unsigned widest = widest_span(inventory, file, shapes);
	if (widest <= 1 && roles->library.rule == RULE_LAYERED) {
		mark_ordinary(shapes);
		return;
	}
	roles->any_is_enough = widest <= 1;
	roles->library.is_optional |=
		file->in_static_library && widest <= 2 && archive_span(inventory, file) > 2;
	vector_each (shape, shapes)
		shape->is_general = roles->any_is_enough || shape->generations >= widest;
}

static bool has_cubin_missing_from(const struct host_file *file, size_t container, size_t other)
{
	struct entry_span entries = container_entries(file, &file->containers.items[container]);
	vector_each (entry, &entries)
		if (entry->target.kind == KIND_CUBIN && !entry->target.suffix &&
		    !container_has_target(file, &file->containers.items[other], entry->target))
			return true;
	return false;
}

// The linker puts a library's own objects first, so the first container has its list of targets.
// A wide container with another list shows that someone else's library was linked in; the narrow
// ones are then taken to be that library's. Returns whether it found one.
static bool mark_embedding(const struct host_file *file, shape_list *shapes)
{
	enum { WIDE = 3, MOST_ENTRIES = 64 };
	const struct shape *own = NULL;
	bool embeds = false;
	mark_ordinary(shapes);
	vector_each (shape, shapes) {
		const struct container *container = &file->containers.items[shape->container];
		if (container->placement != PLACED_REGISTERED ||
		    container->entry_count > MOST_ENTRIES)
			continue;
		own = own ? own : shape;
		embeds |= shape->generations >= WIDE &&
			  has_cubin_missing_from(file, shape->container, own->container) &&
			  has_cubin_missing_from(file, own->container, shape->container);
	}
	// Its containers in data sections are compiled ahead of time for one GPU each.
	vector_each (shape, shapes)
		if (own && shape->generations < own->generations &&
		    (embeds ||
		     file->containers.items[shape->container].placement == PLACED_IN_DATA))
			shape->is_general = false;
	return embeds;
}

// Returns whether the file has narrow containers by design.
static bool mark_general(struct inventory *inventory, struct host_file *file, shape_list *shapes,
			 struct roles *roles)
{
	if (roles->library.rule == RULE_EMBEDDING)
		return mark_embedding(file, shapes);
	if (roles->library.rule == RULE_ORDINARY)
		mark_ordinary(shapes);
	else
		mark_widest(inventory, file, shapes, roles);
	return roles->library.rule != RULE_ORDINARY;
}

static void list_loadable_targets(const struct host_file *file, bool with_ptx, target_list *targets)
{
	vector_each (container, &file->containers) {
		struct entry_span entries = container_entries(file, container);
		if (container_is_loadable(container) &&
		    container_has_kind(file, container, KIND_PTX) == with_ptx)
			vector_each (entry, &entries)
				target_list_add(targets, entry->target);
	}
}

static void list_prelinked(const struct host_file *file, bool strict, struct roles *roles)
{
	AUTO_FREE shape_list shapes = {0};
	for (size_t i = 0; i < file->containers.count; i++) {
		struct shape shape;
		if (container_is_loadable(&file->containers.items[i]))
			continue;
		if (shape_of(file, i, &shape))
			vector_add(&shapes, shape);
		else if (container_has_kind(file, &file->containers.items[i], KIND_LTO_IR))
			vector_add(&roles->prelinked, i);
	}
	mark_ordinary(&shapes);
	vector_each (shape, &shapes)
		if (shape->is_general || strict)
			vector_add(&roles->prelinked, shape->container);
	if (!roles->prelinked.count)
		return;
	// No header says which container the linker wrote, but it seldom writes PTX.
	list_loadable_targets(file, false, &roles->linked_targets);
	if (!roles->linked_targets.count)
		list_loadable_targets(file, true, &roles->linked_targets);
}

void roles_assign(struct inventory *inventory, struct host_file *file,
		  const struct role_options *options, struct roles *roles)
{
	AUTO_FREE shape_list shapes = {0};
	AUTO_FREE index_list link_inputs = {0};
	roles->is_relocatable = file->containers.count && !host_file_has_loadable(file);
	for (size_t i = 0; i < file->containers.count; i++) {
		struct shape shape;
		enum placement placement = file->containers.items[i].placement;
		if (placement == PLACED_RELOCATABLE && !roles->is_relocatable)
			continue;
		if (!shape_of(file, i, &shape)) {
			if (container_has_kind(file, &file->containers.items[i], KIND_LTO_IR))
				vector_add(&link_inputs, i);
			continue;
		}
		shape.is_general = true;
		// A loose cubin is for one GPU by nature.
		if (placement == PLACED_BARE && !options->strict)
			vector_add(&roles->specialised, i);
		else
			vector_add(&shapes, shape);
	}
	bool dispatches = false;
	if (!options->strict) {
		roles->library = library_of(file, &options->dispatching);
		dispatches = mark_general(inventory, file, &shapes, roles);
	}
	if (!dispatches && !roles->is_relocatable)
		list_prelinked(file, options->strict, roles);
	vector_each (shape, &shapes)
		vector_add(shape->is_general ? &roles->general : &roles->specialised,
			   shape->container);

	// A file must not pass because all its kernels were set aside.
	if (roles->specialised.count && !probe_any_has_kernel(inventory, file, &roles->general)) {
		roles->any_is_enough = !shapes.count;
		vector_each (container, &roles->specialised)
			vector_add(&roles->general, *container);
		roles->specialised.count = 0;
	}
	roles->is_link_input =
		link_inputs.count && !probe_any_has_kernel(inventory, file, &roles->general);
	vector_each (container, &link_inputs)
		vector_add(options->strict && !roles->is_link_input ? &roles->general
								    : &roles->specialised,
			   *container);
}

void roles_release(struct roles *roles)
{
	free(roles->general.items);
	free(roles->specialised.items);
	free(roles->prelinked.items);
	free(roles->linked_targets.items);
	*roles = (struct roles){0};
}
