// 7z keeps its only index at the end, so a stream is copied to a temporary file first.
#include "archive/unpacker.h"
#include "base/spool.h"

static bool walk_file(struct reader *input, const struct archive_visitor *visitor,
		      struct error *error)
{
	enum { HEADER_BYTES = 32 };
	AUTO_UNPACKER unpacker = {0};
	struct bytes header = reader_peek(input, HEADER_BYTES, 0);
	uint64_t index_at = saturating_add(HEADER_BYTES, bytes_u64(header, 12));
	if (!range_fits(index_at, bytes_u64(header, 20), input->source.size))
		return fail_damaged(error, input->source.size,
				    "cut short: the 7z archive has no index");
	if (!unpacker_create(input, &unpacker, error))
		return false;
	archive_read_support_format_7zip(unpacker.archive);
	return unpacker_walk(&unpacker, visitor, false, error);
}

bool walk_7z(struct reader *input, const struct archive_visitor *visitor, struct error *error)
{
	if (reader_is_seekable(input))
		return walk_file(input, visitor, error);
	AUTO(spool_release) struct spool spool = {0};
	for (struct bytes next; (next = reader_next(input, UINT64_MAX)).size;)
		if (!spool_append(&spool, next, error))
			return false;
	struct source source = spool_source(&spool);
	AUTO_READER copy = reader_of_source(&source);
	return walk_file(&copy, visitor, error);
}
