// Applies the layers of a container image, after each was read as an archive of its own: the
// manifest may come last in a stream. What a container would see moves to its path there, and
// what a later layer deletes or replaces is dropped.
#include <inttypes.h>

#include "base/text.h"
#include "scan/image/manifest.h"
#include "scan/walk/moves.h"

#define WHITEOUT ".wh."
#define OPAQUE_MARK ".wh..wh..opq"
#define MOST_LAYERS 2048 // of all images together; Docker allows 125 in one

struct stacking {
	const struct visit *visit;
	const struct listing *archive;
	struct found_files *found;
	struct moves moves;
	node_refs members;
	listing_list file_systems;
};

// One image, from its top layer down.
struct overlay {
	struct listing files;
	struct names deleted; // names that lower layers no longer give
	struct names sealed;  // folders to which they add nothing
};

static void stacking_release(struct stacking *stacking)
{
	moves_release(&stacking->moves);
	free(stacking->members.items);
	listing_list_release(&stacking->file_systems);
}

static bool is_visible(const struct overlay *overlay, struct bytes name)
{
	if (names_find(&overlay->deleted, name) || listing_find(&overlay->files, name))
		return false;
	for (size_t end = 0; end < name.size; end++)
		if ((!end || name.data[end] == '/') &&
		    names_find(&overlay->sealed, bytes_slice(name, 0, end)))
			return false;
	return true;
}

static bool is_whiteout(const struct name *name)
{
	return text_starts_with(path_base_name(name->text), WHITEOUT);
}

static void hide_lower_layers(struct overlay *overlay, const struct listing *layer)
{
	AUTO_BUFFER deleted = {0};
	for (size_t i = 0; i < layer->members.count; i++) {
		const struct name *name = layer->members.keys.all.items[i];
		const char *base = path_base_name(name->text);
		if (text_equal(base, OPAQUE_MARK)) {
			names_add(&overlay->sealed, path_folder(name->text));
		} else if (is_whiteout(name)) {
			deleted.size = 0;
			buffer_printf(&deleted, "%.*s%s", (int)(base - name->text), name->text,
				      base + strlen(WHITEOUT));
			names_add(&overlay->deleted, buffer_view(&deleted));
			names_add(&overlay->sealed, buffer_view(&deleted));
		} else if (layer->members.items[i].type != MEMBER_FOLDER && name->length) {
			names_add(&overlay->sealed, name_bytes(name));
		}
	}
}

static bool is_in_cache(const struct name *name)
{
	for (struct bytes rest = name_bytes(name); rest.size;)
		if (is_package_cache(bytes_split(&rest, '/')))
			return true;
	return false;
}

// For a hard link, the number of the member that has its bytes; else its own.
static size_t holder_of(const struct listing *layer, size_t index)
{
	const struct listed *listed = &layer->members.items[index];
	const struct name *file =
		listed->type == MEMBER_HARD_LINK && listed->target
			? names_find(&layer->members.keys, plain_member_name(listed->target))
			: NULL;
	return file && file->number < layer->members.count ? file->number : index;
}

static void add_copy(struct listing *files, const struct name *name, const struct listed *listed)
{
	listing_add(files, name_bytes(name), listed->type, listed->target);
	struct listed *shown = listing_find(files, name_bytes(name));
	if (shown) {
		shown->document = listed->document ? string_from(bytes_of(listed->document)) : NULL;
		shown->is_no_binary = listed->is_no_binary;
	}
}

// Adds what shows through, and fills `shown_as`: for each member of the layer, its name in the
// container, or NULL. A file with hard links goes by the first that shows and is in no cache.
static void add_visible(struct overlay *overlay, const struct listing *layer,
			const struct name **shown_as)
{
	AUTO_FREE index_list visible = {0};
	struct name *const *names = layer->members.keys.all.items;
	for (size_t i = 0; i < layer->members.count; i++) {
		const struct name **first = &shown_as[holder_of(layer, i)];
		if (!is_whiteout(names[i]) && is_visible(overlay, name_bytes(names[i])) &&
		    vector_add(&visible, i) &&
		    (!*first || (is_in_cache(*first) && !is_in_cache(names[i]))))
			*first = names[i];
	}
	vector_each (index, &visible) {
		size_t holder = holder_of(layer, *index);
		if (shown_as[holder] == names[*index])
			add_copy(&overlay->files, names[*index], &layer->members.items[holder]);
		else
			listing_add(&overlay->files, name_bytes(names[*index]), MEMBER_HARD_LINK,
				    shown_as[holder]->text);
		shown_as[*index] = shown_as[*index] ?: names[*index];
	}
}

static const struct name *name_in_container(const struct listing *layer,
					    const struct name **shown_as, const char *member)
{
	const struct name *name = names_find(&layer->members.keys, plain_member_name(member));
	return name && name->number < layer->members.count ? shown_as[name->number] : NULL;
}

static void apply_layer(struct stacking *stacking, struct overlay *overlay,
			const struct listing *layer)
{
	const struct node *root = overlay->files.archive;
	AUTO_FREE const struct name **shown_as =
		memory_array(layer->members.count, sizeof(struct name *));
	if (!shown_as)
		return;
	add_visible(overlay, layer, shown_as);
	hide_lower_layers(overlay, layer);

	vector_each (member, &stacking->members) {
		if ((*member)->parent != layer->archive || moves_has(&stacking->moves, *member))
			continue;
		const struct name *name = name_in_container(layer, shown_as, (*member)->name);
		// A glob may name it by its layer.
		if (name && node_is_excluded(stacking->visit->options, *member))
			stacking->found->tally.filtered_out++;
		else if (name)
			moves_add(&stacking->moves, *member, root, name_bytes(name));
	}
	vector_each (landmark, &stacking->found->landmarks)
		if (landmark->archive == layer->archive &&
		    name_in_container(layer, shown_as, landmark->name))
			landmark->archive = root;
}

// `docker save` stores a layer once, and links to it from its other places.
static const struct listing *find_layer(const struct stacking *stacking, const char *name)
{
	AUTO_BUFFER resolved = {0};
	if (!listing_resolve(stacking->archive, bytes_of(name), &resolved))
		return NULL;
	vector_each (listing, &stacking->found->listings)
		if (listing->archive->parent == stacking->visit->node &&
		    bytes_equal(plain_member_name(listing->archive->name), buffer_view(&resolved)))
			return listing;
	return NULL;
}

static void report_absent_layer(const struct stacking *stacking, const char *name,
				struct host_file *file)
{
	struct error error;
	AUTO_FREE struct node *node = node_create(stacking->visit->node, NODE_MEMBER, name);
	if (!node || node_is_excluded(stacking->visit->options, node))
		return;
	error_set(&error, ERROR_DAMAGED, NO_OFFSET, "the image's layer %.200s is %s", name,
		  listing_find(stacking->archive, plain_member_name(name))
			  ? "not a tar archive that can be read"
			  : "missing");
	host_file_add_problem(file, &error, NULL);
}

static void check_size(const struct stacking *stacking, const char *name, uint64_t stated,
		       struct host_file *file)
{
	const struct listed *listed = listing_find(stacking->archive, plain_member_name(name));
	struct error error;
	if (!listed || !listed->size || listed->size - 1 >= stated)
		return;
	error_set(&error, ERROR_DAMAGED, NO_OFFSET,
		  "cut short: the image's layer %.200s has %" PRIu64 " of its %" PRIu64 " bytes",
		  name, listed->size - 1, stated);
	host_file_add_problem(file, &error, NULL);
}

// A container runs one platform. Without that of the host, all are kept.
static bool is_for_other_host(const image_list *images, const struct image *image, enum cpu host)
{
	vector_each (other, images)
		if (host && other->cpu == host)
			return image->cpu && image->cpu != host;
	return false;
}

static void apply_image(struct stacking *stacking, const struct image *image,
			const struct node *root, struct host_file *file)
{
	struct overlay overlay = {.files = {.archive = root, .is_image = true}};
	vector_each (variable, &image->variables)
		string_list_take(&overlay.files.variables, string_from(bytes_of(*variable)));
	if (image->working_folder)
		overlay.files.working_folder = string_from(bytes_of(image->working_folder));
	for (size_t i = image->layers.count; i--;) {
		if (i < image->sizes.count)
			check_size(stacking, image->layers.items[i], image->sizes.items[i], file);
		const struct listing *layer = find_layer(stacking, image->layers.items[i]);
		if (layer)
			apply_layer(stacking, &overlay, layer);
		else
			report_absent_layer(stacking, image->layers.items[i], file);
	}
	if (!vector_add(&stacking->file_systems, overlay.files))
		listing_release(&overlay.files);
	names_release(&overlay.deleted);
	names_release(&overlay.sealed);
}

static void drop_hidden(struct stacking *stacking, const struct image *image)
{
	vector_each (name, &image->layers) {
		const struct listing *layer = find_layer(stacking, *name);
		vector_each (member, &stacking->members)
			if (layer && (*member)->parent == layer->archive &&
			    !moves_has(&stacking->moves, *member))
				moves_drop(&stacking->moves, *member);
	}
}

// "image.tar:LAYER:PATH" still means that member of that layer, whatever lies above it.
static bool is_stored_member_asked_for(const struct visit *visit, const struct listing *archive)
{
	const char *only = visit->only;
	if (!only || !path_is_within(only, visit->node->path) || !only[strlen(visit->node->path)])
		return false;
	struct bytes rest = plain_member_name(only + strlen(visit->node->path) + 1);
	return listing_find(archive, bytes_until(rest, ':'));
}

// As a folder is walked.
static int compare_files(const void *a, const void *b)
{
	return strcmp(((const struct host_file *)a)->node->path,
		      ((const struct host_file *)b)->node->path);
}

bool layers_apply(const struct visit *visit, const struct listing *archive,
		  struct found_files *found, struct host_file *file)
{
	AUTO(image_list_release) image_list images = {0};
	AUTO(stacking_release)
	struct stacking stacking = {visit, archive, found, .moves.found = found};
	size_t layers = 0;
	manifest_read(archive, &images);
	vector_each (image, &images)
		layers += image->layers.count;
	if (!layers || layers > MOST_LAYERS || is_stored_member_asked_for(visit, archive))
		return false;

	found_members(found, &stacking.members);
	vector_each (image, &images) {
		const struct node *root = images.count == 1 ? visit->node
							    : node_add(&found->nodes, visit->node,
								       NODE_MEMBER, image->name);
		if (!visit->only && is_for_other_host(&images, image, visit->options->host_cpu))
			found->tally.platforms_set_aside++;
		else if (root)
			apply_image(&stacking, image, root, file);
	}
	vector_each (image, &images)
		drop_hidden(&stacking, image);
	moves_apply(&stacking.moves);
	vector_sort(&found->files, compare_files);
	vector_each (files, &stacking.file_systems)
		if (!vector_add(&found->listings, *files))
			listing_release(files);
	stacking.file_systems.count = 0;
	return true;
}
