#include "scan/manifest.h"

#include <jansson.h>

#include "base/text.h"

#define MOST_DOCUMENTS 1024 // indexes may name each other
#define DEEPEST_INDEX 8

struct reading {
	const struct listing *archive;
	image_list *images;
	size_t documents;
};

static void document_release(json_t **document)
{
	json_decref(*document);
}

bool manifest_may_be_named(struct bytes name)
{
	return bytes_equal(name, LITERAL("manifest.json")) ||
	       bytes_equal(name, LITERAL("index.json")) ||
	       bytes_starts_with(name, LITERAL("blobs/"));
}

// jansson's getters take NULL, and give NULL for what is absent or of another type.
static json_t *load(struct reading *reading, const char *name)
{
	const struct listed *listed = listing_find(reading->archive, bytes_of(name));
	if (!listed || !listed->document || ++reading->documents > MOST_DOCUMENTS)
		return NULL;
	return json_loads(listed->document, 0, NULL);
}

static const char *text_in(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

static struct image *add_image(struct reading *reading, const char *name)
{
	struct image image = {
		.name = name ? string_from(bytes_of(name))
			     : string_printf("image-%zu", reading->images->count + 1)};
	if (image.name && vector_add(reading->images, image))
		return vector_last(reading->images);
	free(image.name);
	return NULL;
}

static void read_docker(struct reading *reading)
{
	AUTO(document_release) json_t *all = load(reading, "manifest.json");
	for (size_t i = 0; i < json_array_size(all); i++) {
		const json_t *layers = json_object_get(json_array_get(all, i), "Layers");
		const json_t *tags = json_object_get(json_array_get(all, i), "RepoTags");
		if (!json_array_size(layers) || !text_in(json_array_get(all, i), "Config"))
			continue;
		struct image *image =
			add_image(reading, json_string_value(json_array_get(tags, 0)));
		for (size_t k = 0; image && k < json_array_size(layers); k++) {
			const char *layer = json_string_value(json_array_get(layers, k));
			string_list_take(&image->layers,
					 string_from(bytes_of(layer ? layer : "?")));
		}
	}
}

// "sha256:HEX" lies in "blobs/sha256/HEX".
static char *blob_name(const json_t *descriptor)
{
	const char *digest = text_in(descriptor, "digest");
	char *name = string_printf("blobs/%s", digest ? digest : "?");
	char *colon = name ? strchr(name, ':') : NULL;
	if (colon)
		*colon = '/';
	return name;
}

// Signatures and attestations are stored as images whose layers are no tar archives.
static void add_oci_image(struct reading *reading, const json_t *layers, const char *name)
{
	struct image *image = NULL;
	for (size_t i = 0; i < json_array_size(layers); i++) {
		const char *type = text_in(json_array_get(layers, i), "mediaType");
		if (type && !strstr(type, ".tar"))
			continue;
		if (image || (image = add_image(reading, name)))
			string_list_take(&image->layers, blob_name(json_array_get(layers, i)));
	}
}

// An index names every platform, but only those that were pulled have their manifests here.
static void read_oci(struct reading *reading, const char *member, const char *name, unsigned depth)
{
	AUTO(document_release) json_t *document = load(reading, member);
	const json_t *manifests = json_object_get(document, "manifests");
	add_oci_image(reading, json_object_get(document, "layers"), name);
	for (size_t i = 0; depth < DEEPEST_INDEX && i < json_array_size(manifests); i++) {
		const json_t *descriptor = json_array_get(manifests, i);
		const char *cpu = text_in(json_object_get(descriptor, "platform"), "architecture");
		const char *tag = text_in(json_object_get(descriptor, "annotations"),
					  "org.opencontainers.image.ref.name");
		const char *own = tag ? tag : cpu;
		AUTO_FREE char *blob = blob_name(descriptor);
		AUTO_FREE char *joined = name && own ? string_printf("%s/%s", name, own) : NULL;
		const char *alone = own ? own : name;
		if (blob)
			read_oci(reading, blob, joined ? joined : alone, depth + 1);
	}
}

void manifest_read(const struct listing *archive, image_list *images)
{
	struct reading reading = {archive, images, 0};
	read_docker(&reading);
	if (!images->count)
		read_oci(&reading, "index.json", NULL, 0);
}

void image_list_release(image_list *images)
{
	vector_each (image, images) {
		free(image->name);
		string_list_release(&image->layers);
	}
	free(images->items);
}
