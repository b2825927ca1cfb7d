#include "scan/image/manifest.h"

#include <json-c/json_tokener.h>

#include "base/document.h"
#include "base/text.h"

#define MOST_DOCUMENTS 1024 // indexes may name each other
#define DEEPEST_INDEX 8

struct reading {
	const struct listing *archive;
	image_list *images;
	size_t documents;
};

static json_object *load(struct reading *reading, const char *name)
{
	const struct listed *listed = listing_find(reading->archive, bytes_of(name));
	if (!listed || !listed->document || ++reading->documents > MOST_DOCUMENTS)
		return NULL;
	return json_tokener_parse(listed->document);
}

static void read_configuration(struct reading *reading, const char *configuration,
			       struct image *image)
{
	AUTO_DOCUMENT document = load(reading, configuration);
	const char *folder = text_in(field(document, "config"), "WorkingDir");
	const char *cpu = text_in(document, "architecture");
	image->working_folder = folder && *folder == '/' ? string_from(bytes_of(folder)) : NULL;
	image->cpu = !cpu			? CPU_NONE
		     : text_equal(cpu, "amd64") ? CPU_X86_64
		     : text_equal(cpu, "arm64") ? CPU_AARCH64
						: CPU_UNKNOWN;
	json_object *variables = field(field(document, "config"), "Env");
	for (size_t i = 0; i < length_of(variables); i++)
		if (text_of(item(variables, i)))
			string_list_take(&image->variables,
					 string_from(bytes_of(text_of(item(variables, i)))));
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
	AUTO_DOCUMENT all = load(reading, "manifest.json");
	for (size_t i = 0; i < length_of(all); i++) {
		json_object *layers = field(item(all, i), "Layers");
		json_object *tags = field(item(all, i), "RepoTags");
		const char *configuration = text_in(item(all, i), "Config");
		const char *first = text_of(item(layers, 0));
		// Other programs have a manifest.json with layers of another kind.
		if (!first || !(configuration || listing_find(reading->archive, bytes_of(first))))
			continue;
		struct image *image = add_image(reading, text_of(item(tags, 0)));
		if (image && configuration)
			read_configuration(reading, configuration, image);
		for (size_t k = 0; image && k < length_of(layers); k++) {
			const char *layer = text_of(item(layers, k));
			string_list_take(&image->layers,
					 string_from(bytes_of(layer ? layer : "?")));
		}
	}
}

// "sha256:HEX" lies in "blobs/sha256/HEX".
static char *blob_name(json_object *descriptor)
{
	const char *digest = text_in(descriptor, "digest");
	char *name = string_printf("blobs/%s", digest ? digest : "?");
	char *colon = name ? strchr(name, ':') : NULL;
	if (colon)
		*colon = '/';
	return name;
}

// Signatures and attestations are stored as images whose layers are no tar archives.
static void add_oci_image(struct reading *reading, json_object *manifest, const char *name)
{
	json_object *layers = field(manifest, "layers");
	struct image *image = NULL;
	for (size_t i = 0; i < length_of(layers); i++) {
		const char *type = text_in(item(layers, i), "mediaType");
		if (type && !strstr(type, ".tar"))
			continue;
		json_object *size = field(item(layers, i), "size");
		if ((image || (image = add_image(reading, name))) &&
		    string_list_take(&image->layers, blob_name(item(layers, i))))
			vector_add(&image->sizes, size ? json_object_get_uint64(size) : 0);
	}
	AUTO_FREE char *configuration = image ? blob_name(field(manifest, "config")) : NULL;
	if (configuration)
		read_configuration(reading, configuration, image);
}

// An index names every platform, but only those that were pulled have their manifests here.
static void read_oci(struct reading *reading, const char *member, const char *name, unsigned depth)
{
	AUTO_DOCUMENT document = load(reading, member);
	json_object *manifests = field(document, "manifests");
	add_oci_image(reading, document, name);
	for (size_t i = 0; depth < DEEPEST_INDEX && i < length_of(manifests); i++) {
		json_object *descriptor = item(manifests, i);
		const char *cpu = text_in(field(descriptor, "platform"), "architecture");
		const char *tag = text_in(field(descriptor, "annotations"),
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
		free(image->working_folder);
		free(image->sizes.items);
		string_list_release(&image->layers);
		string_list_release(&image->variables);
	}
	free(images->items);
}
