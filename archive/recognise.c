// Tells an archive by its first bytes. A format with a signature of its own is known by that, so
// that damage behind it is reported as damage. For the rest, libarchive's readers bid.
#include <archive_entry.h>

#include "archive/unpacker.h"
#include "base/text.h"

#define HEAD_BYTES (2 * KIB)
#define LONGEST_BID MIB
#define LONGEST_SCRIPT (256 * KIB)
#define LZMA_FIRST_BYTE 0x5d // the default settings, which every encoder keeps
#define MAKESELF_MARK LITERAL("generated using Makeself ")
#define MAGIC(offset, text) offset, text, sizeof(text) - 1
#define FORMAT(name_, ...) (&(const struct archive_format){.name = (name_), __VA_ARGS__})

const struct archive_format zip_format = {.name = "zip", .walk = walk_zip, .has_index = true};
const struct archive_format linked_zip_format = {
	.name = "zip", .walk = walk_zip, .has_links = true};
const struct archive_format tar_format = {.name = "tar", .walk = walk_tar, .has_links = true};
static const struct archive_format cpio = {.name = "cpio", .walk = walk_cpio, .has_links = true};
static const struct archive_format ar = {.name = "ar", .walk = walk_ar};
static const struct archive_format zstd = {.name = "zstd", .walk = walk_filtered};
static const struct archive_format lzma = {.name = "lzma", .walk = walk_filtered};
static const struct archive_format compress = {.name = "compress", .walk = walk_filtered};
static const struct archive_format iso = {.name = "ISO 9660", .remedy = REMEDY_RUN_7Z};
static const struct archive_format makeself = {.name = "makeself", .remedy = REMEDY_RUN_MAKESELF};
static const struct archive_format conda_installer = {.name = "conda installer",
						      .remedy = REMEDY_RUN_INSTALLER};

static const struct {
	size_t offset;
	const char *magic;
	size_t size;
	const struct archive_format *format;
} signatures[] = {
	// First, since a tar starts with a file name, which could look like anything.
	{MAGIC(257, "ustar\0"), &tar_format},
	{MAGIC(257, "ustar  \0"), &tar_format},
	{MAGIC(0, "PK\3\4"), &zip_format},
	{MAGIC(0, "PK\5\6"), &zip_format},
	{MAGIC(0, "PK\7\10PK\3\4"), &zip_format},
	{MAGIC(0, "PK00PK\3\4"), &zip_format},
	{MAGIC(0, "!<arch>\n"), &ar},
	{MAGIC(0, "!<thin>\n"), &ar},
	{MAGIC(0, "\x1f\x8b\x08"), FORMAT("gzip", .walk = walk_gzip)},
	{MAGIC(4, "1AY&SY"), FORMAT("bzip2", .walk = walk_filtered)},
	{MAGIC(0, "\3757zXZ\0"), FORMAT("xz", .walk = walk_filtered)},
	{MAGIC(0, "\x28\xb5\x2f\xfd"), &zstd},
	{MAGIC(0, "\x04\x22\x4d\x18"), FORMAT("LZ4", .walk = walk_filtered)},
	{MAGIC(0, "\x02\x21\x4c\x18"), FORMAT("LZ4", .walk = walk_filtered)},
	{MAGIC(0, "LZIP\1"), FORMAT("lzip", .walk = walk_filtered)},
	{MAGIC(0, "\xed\xab\xee\xdb"), FORMAT("RPM", .walk = walk_rpm)},
	{MAGIC(0, "7z\xbc\xaf\x27\x1c"),
	 FORMAT("7z", .walk = walk_7z, .has_links = true, .hops = true)},
	{MAGIC(0, "Rar!\x1a\x07"), FORMAT("RAR", .remedy = REMEDY_RUN_UNRAR)},
	{MAGIC(0, "MSCF\0\0\0\0"), FORMAT("CAB", .remedy = REMEDY_RUN_7Z)},
	{MAGIC(32, "SIF_MAGIC\0"), FORMAT("SIF", .remedy = REMEDY_RUN_APPTAINER)},
};

const struct archive_format *archive_in_program(struct bytes head)
{
	static const struct archive_format appimage = {.name = "AppImage",
						       .remedy = REMEDY_RUN_APPIMAGE};
	bool is_marked = bytes_starts_with(bytes_from(head, 8), LITERAL("AI\2")) ||
			 bytes_starts_with(bytes_from(head, 8), LITERAL("AI\1"));
	return bytes_starts_with(head, LITERAL("\177ELF")) && is_marked ? &appimage : NULL;
}

static const struct archive_format *by_signature(struct bytes head)
{
	static const struct archive_format squashfs = {.name = "SquashFS",
						       .remedy = REMEDY_RUN_UNSQUASHFS};
	array_each (row, signatures)
		if (bytes_starts_with(bytes_from(head, row->offset),
				      (struct bytes){(const uint8_t *)row->magic, row->size}))
			return row->format;
	// The third byte is the width of its codes, from 9 to 16.
	if (bytes_u16(head, 0) == 0x9d1f && bytes_u8(head, 2) - 0x89U <= 7)
		return &compress;
	// Text can start with these four letters too, but has no version number after them.
	if (bytes_starts_with(head, LITERAL("hsqs")) && bytes_u16(head, 28) <= 4 && head.size >= 32)
		return &squashfs;
	// A skippable frame, as pzstd and seekable zstd write. There are sixteen magic numbers.
	return bytes_u32(head, 0) >> 4 == 0x184d2a5 ? &zstd : NULL;
}

// Shows libarchive the input from some offset on, and leaves it unread.
struct auction {
	struct reader *input;
	size_t shown, end;
};

static la_ssize_t show_more(struct archive *archive UNUSED, void *context, const void **block)
{
	struct auction *auction = context;
	struct bytes next = reader_peek(auction->input, auction->shown + 1, 2 * auction->shown);
	next = bytes_from(bytes_slice(next, 0, auction->end), auction->shown);
	auction->shown += next.size;
	*block = next.data;
	return (la_ssize_t)next.size;
}

// Two bytes are all the magic of a binary cpio, so a bid counts only with a sound first member.
static const struct archive_format *by_bid(struct reader *input, size_t start)
{
	AUTO_UNPACKER unpacker = {0};
	struct auction auction = {input, start, start + LONGEST_BID};
	struct archive_entry *entry;
	struct error ignored;
	if (!unpacker_create(input, &unpacker, &ignored)) {
		memory_note_failure();
		return NULL;
	}
	struct archive *archive = unpacker.archive;
	archive_read_support_format_tar(archive);
	archive_read_support_format_cpio(archive);
	archive_read_support_format_raw(archive);
	if (bytes_u8(reader_peek(input, 0, 0), start) == LZMA_FIRST_BYTE)
		archive_read_support_filter_lzma(archive);
	// An lzma stream that was sound as far as it went is one that was cut.
	if (archive_read_open(archive, &auction, NULL, show_more, NULL) != ARCHIVE_OK) {
		const char *reason = archive_error_string(archive);
		return reason && strstr(reason, "No progress") ? &lzma : NULL;
	}
	if (archive_filter_count(archive) > 1)
		return &lzma;
	int status = archive_read_next_header(archive, &entry);
	const char *name = status == ARCHIVE_OK || status == ARCHIVE_WARN
				   ? archive_entry_pathname(entry)
				   : NULL;
	int family = archive_format(archive) & ARCHIVE_FORMAT_BASE_MASK;
	if (!name || !*name || family == ARCHIVE_FORMAT_RAW)
		return NULL;
	if (family == ARCHIVE_FORMAT_TAR)
		return &tar_format;
	return name_is_printable(bytes_of(name)) && archive_entry_filetype(entry) ? &cpio : NULL;
}

// An auction costs more than opening the file, and most files of a large tree are none of these.
static bool might_get_bid(struct bytes head)
{
	enum { TAR_CHECKSUM_AT = 148, TAR_CHECKSUM_BYTES = 8 };
	struct bytes checksum = text_trim(bytes_slice(head, TAR_CHECKSUM_AT, TAR_CHECKSUM_BYTES));
	uint64_t number;
	// Every such header has a NUL, and text has none.
	return bytes_until(head, '\0').size < head.size &&
	       (bytes_take_number(&checksum, &number) || bytes_starts_with(head, LITERAL("0707")) ||
		bytes_u16(head, 0) == 0x71c7 || bytes_u16(head, 0) == 0xc771 ||
		bytes_u8(head, 0) == LZMA_FIRST_BYTE);
}

static const struct archive_format *recognise_at(struct reader *input, size_t start)
{
	struct bytes head =
		bytes_slice(reader_peek(input, start + HEAD_BYTES, 0), start, HEAD_BYTES);
	const struct archive_format *format = by_signature(head);
	if (format || !might_get_bid(head))
		return format;
	return by_bid(input, start);
}

static size_t text_length(struct bytes bytes)
{
	size_t length = 0;
	while (length < bytes.size && (bytes.data[length] >= ' ' || bytes.data[length] == '\033' ||
				       is_space(bytes.data[length])))
		length++;
	return length;
}

// A .pex, a zipapp or an installer: the archive starts a line, at or just before the first byte
// that no script has.
static const struct archive_format *behind_script(struct reader *input, uint64_t *start)
{
	enum { LINES_TRIED = 3 }; // a compressor's first bytes may hold a line feed
	struct bytes front =
		bytes_slice(reader_peek(input, LONGEST_SCRIPT, LONGEST_SCRIPT), 0, LONGEST_SCRIPT);
	struct bytes script = bytes_slice(front, 0, text_length(front));
	const struct archive_format *unreadable = NULL;
	// Makeself's own template has a variable in place of the number.
	size_t mark = bytes_find(script, MAKESELF_MARK);
	if (mark < KIB && is_digit(bytes_u8(script, mark + MAKESELF_MARK.size)))
		unreadable = &makeself;
	else if (script.size < front.size &&
		 bytes_find(script, LITERAL("Created by constructor")) != NOT_FOUND)
		return &conda_installer;

	size_t at = script.size < front.size ? script.size : 0;
	for (int line = 0; line < LINES_TRIED && at; line++, at -= at > 0) {
		front = reader_peek(input, 0, 0);
		while (at && front.data[at - 1] != '\n')
			at--;
		const struct archive_format *format = at ? recognise_at(input, at) : NULL;
		if (format) {
			*start = at;
			return format;
		}
	}
	return unreadable;
}

// Its first 32 KiB are empty, or a boot sector.
static bool is_iso(struct reader *input)
{
	enum { MAGIC_AT = 32769 };
	struct bytes head = reader_peek(input, HEAD_BYTES, 0);
	return (bytes_leading_zeros(head) >= HEAD_BYTES || bytes_u16(head, 510) == 0xaa55) &&
	       bytes_starts_with(bytes_from(reader_peek(input, MAGIC_AT + 8, 0), MAGIC_AT),
				 LITERAL("CD001\1"));
}

const struct archive_format *archive_recognise(struct reader *input, uint64_t *start)
{
	const struct archive_format *format = recognise_at(input, 0);
	*start = 0;
	if (!format && is_iso(input))
		return &iso;
	if (format || !bytes_starts_with(reader_peek(input, 2, 0), LITERAL("#!")))
		return format;
	return behind_script(input, start);
}
