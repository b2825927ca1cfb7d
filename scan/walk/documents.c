// The few text files of an archive that are needed after it has passed.
#include "base/text.h"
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
	return strstr(path, "etc/ld.so.conf");
}

void document_keep(const struct visit *visit, struct reader *input)
{
	const char *name = visit->node->name;
	if (visit->listed && !visit->listed->document &&
	    (visit->is_in_layer ? describes_loading(name)
				: may_describe_image(plain_member_name(name), input)))
		visit->listed->document = string_from(
			bytes_slice(reader_peek(input, LARGEST_DOCUMENT, 0), 0, LARGEST_DOCUMENT));
}
