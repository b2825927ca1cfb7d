#include "scan/host/embedded.h"

// An image that counts, and the container that it goes into.
struct placed_image {
	const struct embedded_image *image;
	const struct region *region;
	uint64_t container_offset;
};

typedef VECTOR(struct placed_image) placed_list;

static bool is_in_container(const struct host_file *file, size_t *next, uint64_t offset)
{
	for (; *next < file->containers.count; ++*next) {
		const struct container *container = &file->containers.items[*next];
		if (offset < container->offset + container->size)
			return offset >= container->offset;
	}
	return false;
}

static void choose(const struct embedded_search *search, const region_list *regions,
		   struct host_file *file, placed_list *chosen)
{
	bool takes_cubins = search->wants_all_cubins || !file->containers.count;
	size_t next_region = 0;
	size_t next_container = 0;
	vector_each (image, &search->images) {
		while (next_region < regions->count &&
		       regions->items[next_region].to <= image->offset)
			next_region++;
		if (next_region == regions->count)
			return;
		const struct region *region = &regions->items[next_region];
		if (image->offset < region->from || region->only_containers ||
		    is_in_container(file, &next_container, image->offset))
			continue;
		if (image->fault)
			host_file_add_problem(file, image->fault, region->section);
		else if (image->embedding == EMBEDDED_CUBIN &&
			 (!takes_cubins || !image->entry.target.kind))
			file->has_unlisted_cubins = true;
		else
			vector_add(chosen, (struct placed_image){image, region, image->offset});
	}
}

static int compare_by_kernels(const void *a, const void *b)
{
	const struct embedded_image *left = ((const struct placed_image *)a)->image;
	const struct embedded_image *right = ((const struct placed_image *)b)->image;
	if (left->embedding != right->embedding)
		return COMPARE(left->embedding, right->embedding);
	if (left->embedding == EMBEDDED_PTX && left->kernels_hash != right->kernels_hash)
		return COMPARE(left->kernels_hash, right->kernels_hash);
	return COMPARE(left->offset, right->offset);
}

static int compare_by_container(const void *a, const void *b)
{
	const struct placed_image *left = a;
	const struct placed_image *right = b;
	return IN_TURN(COMPARE(left->image->embedding, right->image->embedding),
		       COMPARE(left->container_offset, right->container_offset),
		       COMPARE(left->image->offset, right->image->offset));
}

// A program picks one of the PTX modules that define the same kernels, and the offload runtime one
// of a run of images, just as the driver picks an entry of a container.
static bool is_alternative(const struct placed_image *first, const struct placed_image *next)
{
	enum { MOST_ALTERNATIVES = 64 };
	const struct embedded_image *image = next->image;
	const struct embedded_image *last = next[-1].image;
	if (image->embedding != last->embedding || next - first >= MOST_ALTERNATIVES)
		return false;
	for (const struct placed_image *other = first; other < next; other++)
		if (target_equal(other->image->entry.target, image->entry.target) &&
		    other->image->entry.major == image->entry.major &&
		    other->image->entry.minor == image->entry.minor)
			return false;
	if (image->embedding == EMBEDDED_PTX)
		return image->kernels_hash && image->kernels_hash == last->kernels_hash;
	return image->embedding == EMBEDDED_OFFLOAD && next->region == first->region;
}

static void group(placed_list *chosen)
{
	const struct placed_image *first = NULL;
	vector_sort(chosen, compare_by_kernels);
	vector_each (placed, chosen)
		if (first && is_alternative(first, placed))
			placed->container_offset = first->container_offset;
		else
			first = placed;
	vector_sort(chosen, compare_by_container);
}

void place_embedded_code(const struct embedded_search *search, const region_list *regions,
			 uint64_t kept_base, struct host_file *file)
{
	static const enum placement placements[] = {[EMBEDDED_CUBIN] = PLACED_BARE,
						    [EMBEDDED_PTX] = PLACED_EMBEDDED,
						    [EMBEDDED_OFFLOAD] = PLACED_OFFLOADED};
	AUTO_FREE placed_list chosen = {0};
	struct container container = {0};
	choose(search, regions, file, &chosen);
	group(&chosen);
	vector_each (placed, &chosen) {
		struct entry entry = placed->image->entry;
		if (kept_base != NO_OFFSET)
			entry.kept_at = kept_base + entry.payload_offset;
		container.entry_count += vector_add(&file->entries, entry);
		container.size += placed->image->size;
		if (placed != vector_last(&chosen) &&
		    placed[1].container_offset == placed->container_offset)
			continue;
		container.offset = placed->container_offset;
		container.kept_at = entry.kept_at;
		container.placement = placements[placed->image->embedding];
		host_file_add_container(file, container, bytes_of(placed->region->section));
		container = (struct container){0};
	}
	if (search->failure.kind)
		host_file_add_problem(file, &search->failure, NULL);
}

static void forget_embedded_code(struct scan *scan, bool keeps_bare_cubins)
{
	host_file_list *files = &scan->model.files;
	size_t kept_files = 0;
	vector_each (file, files) {
		size_t kept = 0;
		while (kept < file->containers.count &&
		       (!container_is_made_up(&file->containers.items[kept]) ||
			(keeps_bare_cubins &&
			 file->containers.items[kept].placement == PLACED_BARE)))
			kept++;
		scan->model.has_uncompared_code |= kept < file->containers.count;
		host_file_keep_containers(file, kept);
		if (file->containers.count || file->problems.count)
			files->items[kept_files++] = *file;
		else if (!vector_add(&scan->model.hosts, *file))
			host_file_release(file);
	}
	files->count = kept_files;
}

void scans_match_old_snapshots(struct scan *scans, size_t count, bool is_deep)
{
	unsigned lacks = 0;
	for (size_t i = 0; i < count; i++)
		lacks |= model_lacks(&scans[i].model);
	for (size_t i = 0; (lacks & LACKS_LOOSE_CODE) && i < count; i++)
		forget_embedded_code(&scans[i], is_deep);
}
