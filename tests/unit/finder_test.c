// Containers and entry headers: each test builds a valid file and spoils one field.
#include "fatbin/finder.h"

#include "tests/support/fatbin_builder.h"
#include "tests/support/test.h"

#define AUTO_FINDS AUTO(found_code_release) struct found_code

static size_t add_cubin(struct buffer *file, size_t container, uint32_t sm, enum codec codec)
{
	struct entry_spec spec = {.kind = STORED_CUBIN,
				  .sm = sm,
				  .codec = codec,
				  .payload = LITERAL("a payload of 21 bytes")};
	return build_entry(file, container, &spec);
}

static struct found_code find_in(const struct buffer *file)
{
	struct found_code code = {0};
	struct source source = source_of_bytes(buffer_view(file));
	AUTO_READER input = reader_of_source(&source);
	find_containers(&input, UINT64_MAX, &DEFAULT_LIMITS, NULL, &code);
	return code;
}

static void check_one_fault(const struct found_code *code, enum error_kind kind, uint64_t offset,
			    const char *cause)
{
	assert_int_equal(code->faults.count, 1);
	vector_each (fault, &code->faults) {
		assert_int_equal(fault->error.kind, kind);
		assert_int_equal(fault->error.offset, offset);
		assert_text_contains(fault->error.message, cause);
	}
}

TEST(a_header_is_read_field_by_field)
{
	AUTO_BUFFER file = {0};
	struct entry_spec spec = {.kind = STORED_PTX,
				  .sm = 100,
				  .major = 8,
				  .minor = 10,
				  .flags = 0x200000,
				  .codec = CODEC_LZ4,
				  .identifier = "kernel.cu",
				  .payload = LITERAL("text")};
	size_t at = build_entry(&file, build_container(&file), &spec);
	AUTO_FINDS code = find_in(&file);
	assert_int_equal(code.faults.count, 0);
	assert_int_equal(code.entries.count, 1);
	vector_each (entry, &code.entries) {
		assert_string_equal(target_name(entry->target).text, "compute_100f");
		assert_string_equal(version_name(entry_isa(entry)).text, "8.10");
		assert_int_equal(entry->payload_offset, 16 + 64 + 16);
		assert_int_equal(entry->codec, CODEC_LZ4);
		assert_int_equal(entry->packed_bytes, 5);
		assert_int_equal(entry->stored_bytes, 8);
		assert_int_equal(entry->decoded_bytes, 4);
	}
	assert_bytes_are(entry_identifier(bytes_from(buffer_view(&file), at)), "kernel.cu");
}

TEST(a_container_is_found_wherever_it_straddles_a_read)
{
	for (size_t lead = 0; lead < 2400; lead += lead < 300 || lead > 2280 ? 1 : 97) {
		AUTO_BUFFER file = {0};
		while (file.size < lead)
			assert_true(buffer_add_char(&file, 'P'));
		add_cubin(&file, build_container(&file), 75, CODEC_NONE);
		AUTO_FINDS code = find_in(&file);
		assert_int_equal(code.entries.count, 1);
		vector_each (container, &code.containers)
			assert_int_equal(container->offset, lead);
		assert_int_equal(code.junk.count, lead > 0);
	}
}

TEST(a_container_inside_a_payload_is_not_counted)
{
	AUTO_BUFFER inner = {0};
	AUTO_BUFFER file = {0};
	add_cubin(&inner, build_container(&inner), 35, CODEC_NONE);
	struct entry_spec spec = {.kind = STORED_CUBIN, .sm = 80, .payload = buffer_view(&inner)};
	build_entry(&file, build_container(&file), &spec);
	AUTO_FINDS code = find_in(&file);
	assert_int_equal(code.containers.count, 1);
	assert_int_equal(code.entries.count, 1);
}

struct spoiling {
	enum entry_field field;
	unsigned width;
	uint64_t value;
	enum error_kind kind;
	const char *cause;
	size_t entries_left; // of two in its container, and one in the next
};

TEST(one_bad_field_is_reported_and_the_next_container_is_read)
{
	static const struct spoiling spoilings[] = {
		{ENTRY_AT_HEADER_BYTES, 4, 56, ERROR_DAMAGED, "no valid entry", 1},
		{ENTRY_AT_HEADER_BYTES, 4, UINT32_MAX, ERROR_DAMAGED, "remain in its container", 1},
		{ENTRY_AT_STORED_BYTES, 8, UINT64_MAX - 7, ERROR_DAMAGED, "remain in its", 1},
		{ENTRY_AT_VERSION, 2, 0x0202, ERROR_UNSUPPORTED, "unknown version 0x202", 1},
		{ENTRY_AT_PACKED_BYTES, 4, 0, ERROR_DAMAGED, "claims 0 bytes of lz4", 3},
		{ENTRY_AT_PACKED_BYTES, 4, 25, ERROR_DAMAGED, "in a payload of 24", 3},
		{ENTRY_AT_DECODED_BYTES, 8, 0, ERROR_DAMAGED, "cannot decode to 0", 3},
		{ENTRY_AT_DECODED_BYTES, 8, 100000, ERROR_DAMAGED, "cannot decode to 100000", 3},
		{ENTRY_AT_DECODED_BYTES, 8, 2 * GIB, ERROR_LIMIT, "over the limit", 3},
		{ENTRY_AT_FLAGS, 8, 0x4011, ERROR_UNSUPPORTED, "compressed in an unknown way", 3},
		{ENTRY_AT_FLAGS, 8, 0xa011, ERROR_UNSUPPORTED, "compressed in an unknown way", 3},
	};
	array_each (spoiling, spoilings) {
		AUTO_BUFFER file = {0};
		size_t container = build_container(&file);
		size_t entry = add_cubin(&file, container, 75, CODEC_LZ4);
		add_cubin(&file, container, 80, CODEC_ZSTD);
		add_cubin(&file, build_container(&file), 90, CODEC_NONE);
		build_set(&file, entry + spoiling->field, spoiling->width, spoiling->value);
		AUTO_FINDS code = find_in(&file);
		check_one_fault(&code, spoiling->kind, entry, spoiling->cause);
		assert_int_equal(code.containers.count, 2);
		assert_int_equal(code.entries.count, spoiling->entries_left);
	}
}

TEST(a_container_that_claims_too_much_does_not_swallow_the_next)
{
	AUTO_BUFFER file = {0};
	add_cubin(&file, build_container(&file), 75, CODEC_NONE);
	size_t second = build_container(&file);
	add_cubin(&file, second, 80, CODEC_NONE);
	build_set(&file, CONTAINER_AT_SIZE, 8, UINT64_MAX);
	AUTO_FINDS code = find_in(&file);
	check_one_fault(&code, ERROR_DAMAGED, second, "no valid entry");
	assert_int_equal(code.entries.count, 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_header_is_read_field_by_field),
		cmocka_unit_test(a_container_is_found_wherever_it_straddles_a_read),
		cmocka_unit_test(a_container_inside_a_payload_is_not_counted),
		cmocka_unit_test(one_bad_field_is_reported_and_the_next_container_is_read),
		cmocka_unit_test(a_container_that_claims_too_much_does_not_swallow_the_next),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
