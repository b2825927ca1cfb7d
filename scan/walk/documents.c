// The few text files of an archive that are needed after it has passed.
#include "base/text.h"
#include "scan/walk/metadata.h"
#include "scan/walk/visit.h"

#define LARGEST_DOCUMENT (4 * MIB) // a manifest's limit in registries

static bool may_describe_image(struct bytes name, struct reader *input)
{
	uint8_t first = bytes_u8(text_trim(bytes_slice(reader_peek(input, KIB, 0), 0, KIB)), 0);
	bool is_json_at_top = bytes_until(name, '/').size == name.size &&
			      bytes_equal(bytes_from(name, name.size - 5), LITERAL(".json"));
	return (first == '{' || first == '[') &&
	       (is_json_at_top || bytes_starts_with(name, LITERAL("blobs/")) ||
		bytes_starts_with(name, LITERAL("sha256:")));
}

static bool is_in_package(const char *path, const char *package, const char *file)
{
	struct bytes folder = bytes_slice(bytes_of(path), 0, strlen(path) - strlen(file) - 1);
	return path_ends_with(bytes_of(path), file) && path_ends_with(folder, package);
}

static bool describes_loading(const char *path)
{
	vector_each (framework, &all_frameworks)
		if (framework->preloads->text &&
		    is_in_package(path, framework->package, "__init__.py"))
			return true;
	vector_each (compiler, &all_compilers)
		if (compiler->source && is_in_package(path, compiler->package, compiler->source))
			return true;
	return strstr(path, "etc/ld.so.conf") || text_ends_with(path, "etc/ld.so.preload") ||
	       text_ends_with(path, "/pyvenv.cfg");
}

static void add_landmark(landmark_list *landmarks, const struct node *archive, struct bytes name,
			 char *text)
{
	struct landmark landmark = {archive, string_from(name), NULL};
	landmark.text = text;
	if (!landmark.name || !text || !vector_add(landmarks, landmark))
		landmark_release(&landmark);
}

// A layer's files may yet be replaced, so its texts stay in the listing until the image is whole.
static void keep_metadata(const struct visit *visit, struct reader *input)
{
	const struct node *node = visit->node;
	char *text =
		metadata_digest(node->name, bytes_slice(reader_peek(input, LARGEST_METADATA, 0), 0,
							LARGEST_METADATA));
	if (visit->is_in_layer && visit->listed && !visit->listed->document)
		visit->listed->document = text;
	else
		add_landmark(&visit->found->landmarks, node->parent, bytes_of(node->name), text);
}

void document_keep(const struct visit *visit, struct reader *input)
{
	const struct scan_options *options = visit->options;
	const char *name = visit->node->name;
	if (visit->node->kind == NODE_MEMBER && options->will_decode && is_package_metadata(name) &&
	    (options->finds_environments || text_ends_with(name, "/METADATA")))
		keep_metadata(visit, input);
	else if (visit->listed && !visit->listed->document &&
		 (visit->is_in_layer ? describes_loading(name)
				     : may_describe_image(plain_member_name(name), input)))
		visit->listed->document = string_from(
			bytes_slice(reader_peek(input, LARGEST_DOCUMENT, 0), 0, LARGEST_DOCUMENT));
}

void documents_to_landmarks(const struct listing *image, landmark_list *landmarks)
{
	AUTO_BUFFER resolved = {0};
	vector_each (name, &image->members.keys.all) {
		const struct listed *listed =
			is_package_metadata((*name)->text) &&
					listing_resolve(image, name_bytes(*name), &resolved)
				? listing_find(image, buffer_view(&resolved))
				: NULL;
		if (listed && listed->document)
			add_landmark(landmarks, image->archive, name_bytes(*name),
				     string_from(bytes_of(listed->document)));
	}
}
