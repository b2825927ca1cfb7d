#include "export/prune/record.h"

#include <inttypes.h>

// What follows the name and its comma, up to the end of that line. Its data is NULL if there is
// none.
static struct bytes fields_of(struct bytes record, const char *place)
{
	while (record.size) {
		struct bytes line = bytes_until(bytes_split(&record, '\n'), '\r');
		bool is_quoted = bytes_take(&line, "\"");
		if (bytes_take(&line, place) && bytes_take(&line, is_quoted ? "\"," : ","))
			return line;
	}
	return (struct bytes){0};
}

bool record_lists(struct bytes record, const char *place)
{
	return fields_of(record, place).size;
}

bool record_update(struct buffer *record, const char *place, const struct digest *digest,
		   uint64_t size)
{
	struct bytes old = fields_of(buffer_view(record), place);
	struct buffer text = {0};
	if (!old.size)
		return false;
	size_t at = (size_t)(old.data - record->data);
	buffer_append(&text, bytes_slice(buffer_view(record), 0, at));
	buffer_printf(&text, "%s,%" PRIu64, digest_for_record(digest).text, size);
	buffer_append(&text, bytes_from(buffer_view(record), at + old.size));
	bool has_changed = !bytes_equal(buffer_view(&text), buffer_view(record));
	buffer_release(record);
	*record = text;
	return has_changed;
}
