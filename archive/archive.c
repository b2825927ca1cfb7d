#include "archive/walkers.h"

#include <inttypes.h>

#define MAGIC(offset, text) offset, text, sizeof(text) - 1

static const struct archive_format formats[] = {
	// First, since a tar starts with a file name, which could look like anything.
	{"tar", MAGIC(257, "ustar\0"), walk_tar, false},
	{"tar", MAGIC(257, "ustar  \0"), walk_tar, false},
	{"zip", MAGIC(0, "PK\3\4"), walk_zip, true},
	{"zip", MAGIC(0, "PK\5\6"), walk_zip, true},
	{"ar", MAGIC(0, "!<arch>\n"), walk_ar, false},
	{"ar", MAGIC(0, "!<thin>\n"), walk_ar, false},
	{"gzip", MAGIC(0, "\x1f\x8b\x08"), walk_gzip, false},
	{"bzip2", MAGIC(4, "1AY&SY"), walk_bzip2, false},
	{"xz", MAGIC(0, "\3757zXZ\0"), walk_xz, false},
	{"zstd", MAGIC(0, "\x28\xb5\x2f\xfd"), walk_zstd, false},
	{"zstd", MAGIC(0, "\x50\x2a\x4d\x18"), walk_zstd,
	 false}, // pzstd starts with a skippable frame
	{"7z", MAGIC(0, "7z\xbc\xaf\x27\x1c"), NULL, false},
	{"RAR", MAGIC(0, "Rar!\x1a\x07"), NULL, false},
	{"RPM", MAGIC(0, "\xed\xab\xee\xdb"), NULL, false},
	{"SquashFS", MAGIC(0, "hsqs"), NULL, false},
	{"LZ4", MAGIC(0, "\x04\x22\x4d\x18"), NULL, false},
};

const struct archive_format *archive_recognise(struct bytes head)
{
	array_each (format, formats) {
		struct bytes magic = {(const uint8_t *)format->magic, format->magic_size};
		if (bytes_starts_with(bytes_from(head, format->magic_offset), magic))
			return format;
	}
	return NULL;
}

struct expansion_meter expansion_meter_start(struct expansion *whole, const struct reader *input)
{
	return (struct expansion_meter){whole, input, input->offset, 0};
}

bool expansion_meter_add(struct expansion_meter *meter, size_t produced, struct error *error)
{
	uint64_t ratio = meter->whole->limits->expansion;
	uint64_t taken = meter->input->offset - MIN(meter->input->offset, meter->input_start);
	uint64_t all_output = atomic_fetch_add(&meter->whole->output_bytes, produced) + produced;
	meter->output_bytes += produced;

	// The second test catches many members, or many layers, that each pass the first.
	if ((meter->output_bytes <= GIB || meter->output_bytes / MAX(taken, 1) < ratio) &&
	    (all_output <= 4 * (uint64_t)GIB ||
	     all_output / MAX(meter->whole->input_bytes, 1) < ratio))
		return true;
	return fail_curable(error, REMEDY_RAISE_EXPANSION, ERROR_LIMIT, NO_OFFSET,
			    "expands more than %" PRIu64 "-fold", ratio);
}
