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

static bool describes_loading(const char *name)
{
	return strstr(name, "etc/ld.so.conf") || text_ends_with(name, "/torch/__init__.py") ||
	       text_ends_with(name, "/triton/backends/nvidia/compiler.py");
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
