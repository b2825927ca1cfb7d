// However a file is cut, and whichever byte of a checksummed package is changed, the scan fails or
// still finds all the device code.
#include <archive.h>
#include <archive_entry.h>
#include <zstd.h>

#include "base/text.h"
#include "tests/support/observation.h"
#include "tests/support/test.h"

#define LARGEST_TO_CUT (32 * KIB)
#define TAR_MAGIC_END 265
#define TAR_Z_FIRST_HEADER 200 // the format has no end mark, so only the tar can show a cut
#define V7_TAR 0	       // libarchive's writer has no code for it

// Whether a file that is cut to `size` is a sound file in its own right.
typedef bool sound_cut(struct bytes whole, size_t size);

static const enum way ways[] = {AS_FILE, AS_PIPE};

// `magic_bytes` is how much it takes to recognise the format. Less is "no device code".
static void cut_everywhere(const char *name, struct bytes whole, size_t magic_bytes,
			   sound_cut *is_sound)
{
	array_each (way, ways) {
		struct observation all = observe(whole, *way, false);
		assert_true(all.passed);
		for (size_t size = 0; size < whole.size; size++) {
			struct observation cut = observe(bytes_slice(whole, 0, size), *way, false);
			if (cut.passed && cut.fingerprint != all.fingerprint &&
			    (cut.entries || size >= magic_bytes) &&
			    !(is_sound && is_sound(whole, size)))
				fail_msg("%s passes as a %s when cut to %zu bytes", name,
					 *way == AS_FILE ? "file" : "pipe", size);
		}
	}
}

static bool is_between_containers(struct bytes whole, size_t size)
{
	size_t at = 0;
	while (at < size)
		at += 16 + bytes_u64(whole, at + 8);
	return at == size;
}

// The fixture has one function, and only white space after it.
static bool is_outside_functions(struct bytes whole, size_t size)
{
	return size < bytes_find(whole, LITERAL(".entry")) + strlen(".entry") ||
	       !text_trim(bytes_from(whole, size)).size;
}

static void cut_fixture(const char *name)
{
	AUTO_BUFFER file = {0};
	fixture_read(name, &file);
	struct bytes whole = buffer_view(&file);
	if (whole.size > LARGEST_TO_CUT)
		return;
	if (text_ends_with(name, ".ptx"))
		cut_everywhere(name, whole, 0, is_outside_functions);
	else if (text_ends_with(name, ".fatbin"))
		cut_everywhere(name, whole, 4, is_between_containers);
	else // a COFF object is known by its first section's name, which starts at 20
		cut_everywhere(name, whole, 21, NULL);
}

TEST(fixtures_cut_at_every_length)
{
	static const char *const folders[] = {"", "situations"};
	size_t count = 0;
	array_each (folder, folders) {
		AUTO(directory_listing_release) directory_listing listing = {0};
		AUTO_FREE char *path = fixture_path(*folder);
		struct error error;
		assert_true(directory_list(path, &listing, &error));
		vector_each (entry, &listing) {
			AUTO_FREE char *name = path_join(*folder, entry->name);
			if (entry->type == FILE_REGULAR) {
				cut_fixture(name);
				count++;
			}
		}
	}
	assert_true(count >= 50);
}

static const struct packaging {
	const char *name;
	int format, filter;
	const char *options;
	size_t magic_bytes;
	bool lacks_checksum; // of its members
} packages[] = {
	{"zip", ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE, "", 4, false},
	{"stored zip", ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE, "compression=store", 4, false},
	{"ZIP64", ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE, "zip64", 4, false},
	{"tar.gz", ARCHIVE_FORMAT_TAR_GNUTAR, ARCHIVE_FILTER_GZIP, "!timestamp", 3, false},
	{"tar.bz2", ARCHIVE_FORMAT_TAR_GNUTAR, ARCHIVE_FILTER_BZIP2, "compression-level=1", 10,
	 false},
	{"tar.xz", ARCHIVE_FORMAT_TAR_GNUTAR, ARCHIVE_FILTER_XZ, "compression-level=0", 6, false},
	{"tar.zst", ARCHIVE_FORMAT_TAR_GNUTAR, ARCHIVE_FILTER_ZSTD, "", 4, false},
	{"tar", ARCHIVE_FORMAT_TAR_GNUTAR, ARCHIVE_FILTER_NONE, "", TAR_MAGIC_END, true},
	{"pax", ARCHIVE_FORMAT_TAR_PAX_INTERCHANGE, ARCHIVE_FILTER_NONE, "", TAR_MAGIC_END, true},
	{"tar.lz4", ARCHIVE_FORMAT_TAR_GNUTAR, ARCHIVE_FILTER_LZ4, "block-size=4", 4, false},
	{"tar.lz", ARCHIVE_FORMAT_TAR_GNUTAR, ARCHIVE_FILTER_LZIP, "compression-level=0", 5, false},
	{"tar.Z", ARCHIVE_FORMAT_TAR_GNUTAR, ARCHIVE_FILTER_COMPRESS, "", TAR_Z_FIRST_HEADER, true},
	{"7z", ARCHIVE_FORMAT_7ZIP, ARCHIVE_FILTER_NONE, "compression=deflate", 6, false},
	// These have no signature, so a whole header or stream is what shows them.
	{"tar.lzma", ARCHIVE_FORMAT_TAR_GNUTAR, ARCHIVE_FILTER_LZMA, "compression-level=0", 14,
	 true},
	{"v7 tar", V7_TAR, ARCHIVE_FILTER_NONE, "", 512, true},
	{"newc cpio", ARCHIVE_FORMAT_CPIO_SVR4_NOCRC, ARCHIVE_FILTER_NONE, "", 136, true},
	{"odc cpio", ARCHIVE_FORMAT_CPIO_POSIX, ARCHIVE_FILTER_NONE, "", 100, true},
};

static la_ssize_t collect(struct archive *archive, void *into, const void *data, size_t size)
{
	(void)archive;
	return buffer_append(into, (struct bytes){data, size}) ? (la_ssize_t)size : -1;
}

// libarchive's writer leaves out the checksum, which the zstd program adds.
static void compress_with_zstd(struct buffer *bytes)
{
	AUTO_BUFFER plain = *bytes;
	ZSTD_CCtx *context = ZSTD_createCCtx();
	*bytes = (struct buffer){0};
	assert_true(buffer_resize(bytes, ZSTD_compressBound(plain.size)));
	ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
	bytes->size = ZSTD_compress2(context, bytes->data, bytes->size, plain.data, plain.size);
	assert_false(ZSTD_isError(bytes->size));
	ZSTD_freeCCtx(context);
}

static void build_package(const struct packaging *package, struct buffer *into)
{
	static const char *const members[] = {"situations/sm_35.fatbin", "tile.fatbin"};
	struct archive *archive = archive_write_new();
	assert_int_equal(package->format == V7_TAR
				 ? archive_write_set_format_v7tar(archive)
				 : archive_write_set_format(archive, package->format),
			 ARCHIVE_OK);
	if (package->filter != ARCHIVE_FILTER_ZSTD)
		assert_int_equal(archive_write_add_filter(archive, package->filter), ARCHIVE_OK);
	assert_int_equal(archive_write_set_options(archive, package->options), ARCHIVE_OK);
	archive_write_set_bytes_per_block(archive, 0);
	assert_int_equal(archive_write_open(archive, into, NULL, collect, NULL), ARCHIVE_OK);
	array_each (member, members) {
		AUTO_BUFFER contents = {0};
		struct archive_entry *entry = archive_entry_new();
		fixture_read(*member, &contents);
		archive_entry_set_pathname(entry, *member);
		archive_entry_set_mode(entry, AE_IFREG | 0644);
		archive_entry_set_size(entry, (la_int64_t)contents.size);
		assert_int_equal(archive_write_header(archive, entry), ARCHIVE_OK);
		assert_int_equal(archive_write_data(archive, contents.data, contents.size),
				 contents.size);
		archive_entry_free(entry);
	}
	assert_int_equal(archive_write_free(archive), ARCHIVE_OK);
	if (package->filter == ARCHIVE_FILTER_ZSTD)
		compress_with_zstd(into);
	assert_int_equal(observe(buffer_view(into), AS_FILE, false).entries, 2);
}

TEST(packages_cut_at_every_length)
{
	array_each (package, packages) {
		AUTO_BUFFER whole = {0};
		build_package(package, &whole);
		cut_everywhere(package->name, buffer_view(&whole), package->magic_bytes, NULL);
	}
}

static void cut_behind_prefix(const char *name, struct bytes prefix,
			      const struct packaging *payload, size_t magic_bytes)
{
	AUTO_BUFFER package = {0};
	AUTO_BUFFER whole = {0};
	build_package(payload, &package);
	assert_true(buffer_append(&whole, prefix) && buffer_append(&whole, buffer_view(&package)));
	cut_everywhere(name, buffer_view(&whole), magic_bytes, NULL);
}

TEST(prefixed_packages_cut_at_every_length)
{
	// The lead, and then two headers without entries.
	static const uint8_t rpm[128] = {0xed, 0xab,	     0xee, 0xdb, 3, [96] = 0x8e, 0xad, 0xe8,
					 1,    [112] = 0x8e, 0xad, 0xe8, 1};
	const struct packaging cpio = {.format = ARCHIVE_FORMAT_CPIO_SVR4_NOCRC,
				       .filter = ARCHIVE_FILTER_GZIP,
				       .options = "!timestamp"};
	const struct packaging zip = {.format = ARCHIVE_FORMAT_ZIP, .options = ""};
	struct bytes script = LITERAL("#!/usr/bin/env python3\n");
	cut_behind_prefix("RPM", (struct bytes){rpm, sizeof(rpm)}, &cpio, 8);
	cut_behind_prefix("zipapp", script, &zip, script.size + 4);
}

// Without the flag that says "the sizes follow the data", a member reads as empty. A pipe has no
// index at hand to say otherwise.
static bool is_late_size_flag(struct bytes whole, size_t at, uint8_t bit)
{
	return bit == 8 && bytes_starts_with(bytes_from(whole, at - 6), LITERAL("PK\3\4"));
}

// Every bit of a zip, whose headers have no checksum; one bit of each byte of the others.
static void flip_everywhere(const struct packaging *package, struct buffer *whole, enum way way)
{
	struct observation all = observe(buffer_view(whole), way, true);
	uint64_t seed = 1;
	size_t flips = package->format == ARCHIVE_FORMAT_ZIP ? 8 : 1;
	assert_true(all.passed);
	for (size_t step = 0; step < whole->size * flips; step++) {
		size_t at = step / flips;
		uint8_t bit = (uint8_t)(1 << (flips > 1 ? step % 8 : random_below(&seed, 8)));
		if (way == AS_PIPE && is_late_size_flag(buffer_view(whole), at, bit))
			continue;
		whole->data[at] ^= bit;
		struct observation seen = observe(buffer_view(whole), way, true);
		whole->data[at] ^= bit;
		if (seen.passed && seen.fingerprint != all.fingerprint &&
		    (seen.entries || at >= package->magic_bytes))
			fail_msg("%s passes as a %s with bit %#x of byte %zu of %zu flipped",
				 package->name, way == AS_FILE ? "file" : "pipe", bit, at,
				 whole->size);
	}
}

TEST(checksummed_packages_with_each_byte_changed)
{
	array_each (package, packages) {
		AUTO_BUFFER whole = {0};
		if (package->lacks_checksum)
			continue;
		build_package(package, &whole);
		array_each (way, ways)
			flip_everywhere(package, &whole, *way);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(fixtures_cut_at_every_length),
		cmocka_unit_test(packages_cut_at_every_length),
		cmocka_unit_test(prefixed_packages_cut_at_every_length),
		cmocka_unit_test(checksummed_packages_with_each_byte_changed),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
