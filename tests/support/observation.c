#include "tests/support/observation.h"

#include "scan/learn/payload.h"

uint64_t random_below(uint64_t *seed, uint64_t bound)
{
	++*seed;
	return bytes_hash((struct bytes){(const uint8_t *)seed, sizeof(*seed)}) % bound;
}

// Pieces of uneven size, as a pipe gives them.
static bool pull_unevenly(void *context, void *into, size_t capacity, size_t *got,
			  struct error *error)
{
	struct bytes *rest = context;
	uint64_t seed = rest->size;
	size_t most = 1 + (size_t)random_below(&seed, (size_t)8 << random_below(&seed, 14));
	struct bytes piece = bytes_slice(*rest, 0, MIN(capacity, most));
	(void)error;
	memcpy(into, piece.data, piece.size);
	*rest = bytes_from(*rest, piece.size);
	*got = piece.size;
	return true;
}

void scan_bytes_by(struct bytes input, enum way way, bool payloads, struct scan *scan)
{
	struct scan_options options = {.reading = {.limits = DEFAULT_LIMITS, .threads = 1},
				       .will_decode = payloads};
	struct store store = store_of_bytes(input);
	AUTO_READER reader = reader_of_stream(pull_unevenly, &input);
	scan_one(way == AS_FILE ? &store : NULL, &reader, "input", &options, scan);
}

static void mix(uint64_t *fingerprint, const void *data, size_t size)
{
	*fingerprint = *fingerprint * 31 + bytes_hash((struct bytes){data, size});
}

static bool mix_container(void *fingerprint, struct payloads *payloads, size_t index,
			  struct error *error)
{
	AUTO_BUFFER stored = {0};
	if (!payloads_container(payloads, &payloads->file->containers.items[index], &stored, error))
		return false;
	mix(fingerprint, stored.data, stored.size);
	return true;
}

static void mix_headers(uint64_t *fingerprint, const struct host_file *file)
{
	vector_each (entry, &file->entries) {
		const struct container *container = container_of(file, entry);
		uint64_t facts[] = {entry->offset,	  entry->stored_bytes,
				    entry->decoded_bytes, entry->target.sm,
				    entry->target.kind,	  (uint64_t)entry->target.suffix,
				    entry->container,	  container->placement};
		mix(fingerprint, facts, sizeof(facts));
		mix(fingerprint, container->section, strlen(container->section));
	}
}

struct observation observe(struct bytes input, enum way way, bool payloads)
{
	AUTO_SCAN scan = {0};
	struct observation seen = {0};
	scan_bytes_by(input, way, payloads, &scan);
	vector_each (file, &scan.model.files) {
		AUTO_FREE index_list containers = {0};
		for (size_t i = 0; payloads && i < file->containers.count; i++)
			vector_add(&containers, i);
		payloads_run(&scan, file, &containers, ONE_BY_ONE, mix_container,
			     &seen.fingerprint);
		mix_headers(&seen.fingerprint, file);
		seen.entries += file->entries.count;
	}
	seen.passed = !model_has_errors(&scan.model);
	return seen;
}
