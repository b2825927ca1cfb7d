// Whatever is read again from a deflated member is what was read at first.
#include "archive/bookmarks.h"

#include <zlib.h>

#include "archive/inflater.h"
#include "tests/support/test.h"

#define MEMBER_BYTES (9 * MIB)
#define PREFIX_BYTES 100 // the zip's header

static uint64_t next_random(uint64_t *seed)
{
	*seed = *seed * 6364136223846793005U + 1442695040888963407U;
	return *seed >> 33;
}

// Stretches of noise, which deflate stores, and of repeats that reach to the end of its window.
static void make_member(struct buffer *member, struct buffer *zip)
{
	uint64_t seed = 1;
	assert_true(buffer_resize(member, MEMBER_BYTES) && buffer_resize(zip, 2 * MEMBER_BYTES));
	for (size_t at = 0; at < MEMBER_BYTES; at++)
		member->data[at] = at / (300 * KIB) % 3 && next_random(&seed) % 50
					   ? member->data[at - 32000]
					   : (uint8_t)next_random(&seed);
	z_stream stream = {.next_in = member->data,
			   .avail_in = MEMBER_BYTES,
			   .next_out = zip->data + PREFIX_BYTES,
			   .avail_out = 2 * MEMBER_BYTES - PREFIX_BYTES};
	assert_int_equal(deflateInit2(&stream, 1, Z_DEFLATED, -MAX_WBITS, 8, 0), Z_OK);
	assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
	zip->size = PREFIX_BYTES + stream.total_out;
	deflateEnd(&stream);
}

static struct bookmarked_member read_at_first(struct bytes member, const struct source *zip,
					      struct bookmark_spools spools)
{
	AUTO(bookmarking_release) struct bookmarking bookmarking = {0};
	AUTO_READER input = reader_of_source(zip);
	AUTO_FREE uint8_t *chunk = memory_array(READER_CHUNK, 1);
	AUTO_FREE struct inflater *inflater = inflater_create(&input);
	reader_seek(&input, PREFIX_BYTES);
	bookmarking_start(&bookmarking, spools, &input);
	rereading_expect(&bookmarking.rereading, MEMBER_BYTES);
	while (inflater_run(inflater, chunk, READER_CHUNK))
		bookmark_if_due(&bookmarking, inflater);
	for (uint64_t at = 5000; at < member.size; at += MIB)
		rereading_copy(&bookmarking.rereading, at, bytes_slice(member, at, 200 * KIB));
	return bookmarking_finish(&bookmarking);
}

TEST(any_range_reads_back_in_any_order)
{
	AUTO_BUFFER member = {0};
	AUTO_BUFFER zip = {0};
	AUTO_BUFFER got = {0};
	AUTO(spool_release) struct spool bookmarks = {0};
	AUTO(spool_release) struct spool copies = {0};
	struct error error;
	make_member(&member, &zip);
	struct source store = source_of_bytes(buffer_view(&zip));
	struct bookmarked_member marked = read_at_first(
		buffer_view(&member), &store, (struct bookmark_spools){&bookmarks, &copies});
	assert_int_equal(marked.bookmarks.rows, 4);
	assert_int_equal(marked.copies.rows, 9);

	AUTO(rereader_release) struct rereader rereader = {.member = &marked, .store = store};
	struct source again = rereader_source(&rereader);
	uint64_t seed = 2;
	uint64_t offset = 0;
	for (int read = 0; read < 200; read++) {
		uint64_t near =
			offset + MEMBER_BYTES - 100 * KIB + next_random(&seed) % (300 * KIB);
		offset = (read % 3 ? near : next_random(&seed)) % MEMBER_BYTES;
		uint64_t size = next_random(&seed) % (read % 10 ? 50 * KIB : 3 * MIB);
		struct bytes wanted = bytes_slice(buffer_view(&member), offset, size);
		assert_true(source_load(&again, offset, wanted.size, &got, &error));
		assert_true(bytes_equal(buffer_view(&got), wanted));
	}
	assert_false(source_load(&again, MEMBER_BYTES - 1, 2, &got, &error));
	assert_false(source_load(&again, 2 * MEMBER_BYTES, 1, &got, &error));
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(any_range_reads_back_in_any_order)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
