// A fatbin that is built at random reads back as it was built.
#include "scan/learn/payload.h"
#include "tests/support/fatbin_builder.h"
#include "tests/support/observation.h"
#include "tests/support/test.h"

#define ROUNDS 300
#define MOST_ENTRIES 40
#define NOISE_BYTES (300 * KIB)

struct built {
	struct buffer file;
	size_t containers, count;
	struct {
		struct entry_spec spec;
		size_t offset, container;
		char suffix;
	} entries[MOST_ENTRIES];
};

static void built_release(struct built *built)
{
	buffer_release(&built->file);
}

// Compressible, and with containers' magics in it, which a payload is free to hold.
static void make_noise(struct buffer *noise)
{
	for (uint64_t seed = 0; noise->size < NOISE_BYTES;)
		assert_true(random_below(&seed, 50)
				    ? buffer_add_char(noise, (char)random_below(&seed, 16))
				    : buffer_append(noise, CONTAINER_MAGIC));
}

static void add_entry(struct built *built, size_t container, struct bytes noise, uint64_t *seed)
{
	static const uint16_t kinds[] = {STORED_PTX, STORED_CUBIN, STORED_LTOIR};
	static const char *const identifiers[] = {NULL, "a.cu", "exactly8", "a/longer/name.cu"};
	__typeof__(built->entries[0]) *entry = &built->entries[built->count++];
	struct entry_spec *spec = &entry->spec;
	uint64_t suffix = random_below(seed, 3);
	spec->kind = kinds[random_below(seed, COUNT_OF(kinds))];
	spec->sm = (uint32_t)random_below(seed, 200);
	spec->major = (uint16_t)random_below(seed, 10);
	spec->minor = (uint16_t)random_below(seed, 10);
	spec->flags = suffix * 0x100000;
	spec->codec = (enum codec)random_below(seed, CODEC_ZSTD + 1);
	spec->identifier = identifiers[random_below(seed, COUNT_OF(identifiers))];
	// Whole words, since a plain payload is padded to them.
	uint64_t words = 1 + random_below(seed, (uint64_t)1 << random_below(seed, 16));
	spec->payload = bytes_slice(noise, random_below(seed, KIB), 8 * words);
	entry->suffix = "\0af"[suffix];
	entry->container = built->containers;
	entry->offset = build_entry(&built->file, container, spec);
}

static void build(struct built *built, struct bytes noise, uint64_t seed)
{
	for (uint64_t left = 1 + random_below(&seed, 8); left; left--, built->containers++) {
		size_t container = build_container(&built->file);
		for (uint64_t entries = random_below(&seed, 6); entries; entries--)
			add_entry(built, container, noise, &seed);
		for (uint64_t padding = random_below(&seed, 3) * 12; padding; padding--)
			assert_true(buffer_add_char(&built->file, '\0'));
	}
}

static bool headers_match(const struct built *built, const struct host_file *file)
{
	bool same = file->containers.count == built->containers &&
		    file->entries.count == built->count && !file->problems.count;
	for (size_t i = 0; same && i < built->count; i++) {
		const struct entry *entry = &file->entries.items[i];
		const struct entry_spec *spec = &built->entries[i].spec;
		struct target target = {spec->sm, spec->kind, built->entries[i].suffix};
		same = target_equal(entry->target, target) && entry->codec == spec->codec &&
		       entry->major == spec->major && entry->minor == spec->minor &&
		       entry->decoded_bytes == spec->payload.size &&
		       entry->offset == built->entries[i].offset &&
		       entry->container == built->entries[i].container;
	}
	return same;
}

// The front first, since the decoder goes on from there.
static bool compare_payload(void *context, struct payloads *payloads, size_t index,
			    struct error *error)
{
	const struct built *built = context;
	struct entry *entry = &payloads->file->entries.items[index];
	struct bytes wanted = built->entries[index].spec.payload;
	struct bytes got;
	if (!payloads_decode_front(payloads, entry, wanted.size / 3, &got, error))
		return false;
	bool front_matches = got.size >= wanted.size / 3 && bytes_starts_with(wanted, got);
	if (!payloads_decode(payloads, entry, &got, error))
		return false;
	error_set(error, ERROR_DAMAGED, NO_OFFSET, "it differs");
	return front_matches && bytes_equal(got, wanted);
}

static bool reads_back(struct built *built, enum way way)
{
	AUTO_SCAN scan = {0};
	AUTO_FREE index_list all = {0};
	scan_bytes_by(buffer_view(&built->file), way, true, &scan);
	struct host_file *file = scan.model.files.items;
	if (scan.model.files.count != 1 || !headers_match(built, file))
		return false;
	// Only a stream's payloads are kept; a file's are read again from the disk.
	for (size_t i = 0; way == AS_PIPE && i < built->count; i++)
		assert_true(vector_add(&all, i));
	return payloads_run(&scan, file, &all, ONE_BY_ONE, compare_payload, built) &&
	       !file->problems.count;
}

TEST(built_fatbins_read_back_as_built)
{
	AUTO_BUFFER noise = {0};
	make_noise(&noise);
	for (unsigned round = 0; round < ROUNDS; round++) {
		AUTO(built_release) struct built built = {0};
		build(&built, buffer_view(&noise), (uint64_t)round << 32);
		if (!reads_back(&built, AS_FILE) || !reads_back(&built, AS_PIPE))
			fail_msg("the fatbin of round %u reads back differently", round);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(built_fatbins_read_back_as_built)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
