// The compressors that libarchive checks well, and RPM, whose headers it steps over as a filter.
#include "archive/unpacker.h"

typedef int filter_support(struct archive *archive);

// For these two, libarchive takes a damaged header of a later stream or block for the end.
static bool check_end(const struct unpacker *unpacker, struct error *error)
{
	int outermost = archive_filter_count(unpacker->archive) - 2;
	int code = archive_filter_code(unpacker->archive, outermost);
	uint64_t end = (uint64_t)archive_filter_bytes(unpacker->archive, -1);
	return (code != ARCHIVE_FILTER_LZ4 && code != ARCHIVE_FILTER_BZIP2) ||
	       unpacker->stopped_early || !unpacker_leaves_data(unpacker, end) ||
	       fail_damaged(error, end, "cannot unpack: what follows is no %s data",
			    archive_filter_name(unpacker->archive, outermost));
}

static bool walk_through(filter_support *const *filters, struct reader *input,
			 const struct archive_visitor *visitor, struct error *error)
{
	AUTO_UNPACKER unpacker = {0};
	if (!unpacker_create(input, &unpacker, error))
		return false;
	// Anything but OK means that libarchive would run an outside program.
	for (; *filters; filters++)
		if ((*filters)(unpacker.archive) != ARCHIVE_OK)
			return fail(error, ERROR_UNSUPPORTED, 0,
				    "this libarchive lacks a decompressor");
	archive_read_support_format_raw(unpacker.archive);
	archive_read_support_format_empty(unpacker.archive);
	unpacker.needs_filter = true;
	return unpacker_walk(&unpacker, visitor, true, error) && check_end(&unpacker, error);
}

// Whichever bids highest.
bool walk_filtered(struct reader *input, const struct archive_visitor *visitor, struct error *error)
{
	static filter_support *const filters[] = {
		archive_read_support_filter_bzip2,    archive_read_support_filter_xz,
		archive_read_support_filter_lzma,     archive_read_support_filter_lzip,
		archive_read_support_filter_zstd,     archive_read_support_filter_lz4,
		archive_read_support_filter_compress, NULL};
	return walk_through(filters, input, visitor, error);
}

struct rpm_payload {
	const struct archive_visitor *visitor;
	bool is_archive;
};

static void visit_payload(void *context, const struct member *member)
{
	struct rpm_payload *payload = context;
	uint64_t start;
	payload->is_archive = archive_recognise(member->contents, &start);
	payload->visitor->visit(payload->visitor->context, member);
}

bool walk_rpm(struct reader *input, const struct archive_visitor *visitor, struct error *error)
{
	static filter_support *const filters[] = {archive_read_support_filter_rpm, NULL};
	struct rpm_payload payload = {.visitor = visitor};
	struct archive_visitor watcher = *visitor;
	watcher.visit = visit_payload;
	watcher.context = &payload;
	return walk_through(filters, input, &watcher, error) &&
	       (payload.is_archive ||
		fail_damaged(error, input->offset, "cut short or damaged: the RPM has no payload"));
}
