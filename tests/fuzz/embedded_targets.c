// The target for code outside containers. It calls the finder itself, so an input needs no host.
#include "fatbin/finder.h"
#include "tests/fuzz/targets.h"

struct search {
	struct limits limits;
	struct spool kept;
	struct embedded_search embedded;
	struct found_code code;
};

static void search_release(struct search *search)
{
	found_code_release(&search->code);
	embedded_search_release(&search->embedded);
	spool_release(&search->kept);
}

static void search_through(struct reader *reader, bool wants_all_cubins, struct search *search)
{
	search->limits = DEFAULT_LIMITS;
	search->limits.entry_bytes = MIB;
	search->embedded = (struct embedded_search){.limits = &search->limits,
						    .keep = &search->kept,
						    .wants_all_cubins = wants_all_cubins};
	search->code.embedded = &search->embedded;
	find_containers(reader, UINT64_MAX, &search->limits, NULL, &search->code);
}

// Each image lies in the input, after the one before it, and its copy has the same bytes.
static size_t check_images(const struct search *search, struct bytes input)
{
	AUTO_BUFFER copy = {0};
	struct source kept = spool_source(&search->kept);
	struct error error;
	uint64_t end = 0;
	size_t listed = 0;
	vector_each (image, &search->embedded.images) {
		const struct entry *entry = &image->entry;
		if (image->embedding == EMBEDDED_FAULT) {
			PROMISE(image->fault->kind && image->fault->message[0]);
			continue;
		}
		PROMISE(image->offset >= end && range_fits(image->offset, image->size, input.size));
		end = image->offset + image->size;
		if (!entry->target.kind)
			continue;
		listed++;
		PROMISE(source_load(&kept, entry->kept_at, entry->stored_bytes, &copy, &error));
		PROMISE(bytes_equal(buffer_view(&copy), bytes_slice(input, entry->payload_offset,
								    entry->stored_bytes)));
	}
	return listed;
}

static bool has_faults(const struct search *search)
{
	vector_each (image, &search->embedded.images)
		if (image->embedding == EMBEDDED_FAULT)
			return true;
	return search->embedded.failure.kind;
}

void fuzz_embedded(struct bytes input)
{
	AUTO(search_release) struct search in_file = {0};
	AUTO(search_release) struct search in_stream = {0};
	struct source source = source_of_bytes(input);
	struct piecemeal pieces = piecemeal_of(input);
	AUTO_READER file = reader_of_source(&source);
	AUTO_READER stream = reader_of_stream(piecemeal_pull, &pieces);
	search_through(&file, input.size % 2, &in_file);
	search_through(&stream, input.size % 2, &in_stream);
	bool found_alike = check_images(&in_file, input) == check_images(&in_stream, input);
	PROMISE(found_alike || has_faults(&in_file) || has_faults(&in_stream));
}
