// The targets for container images. Tar's checksums would stop most changes at the door, so the
// input is a plan, from which a sound archive is built. Each line is a member:
//
//     NAME TEXT       a document, such as manifest.json
//     NAME >TARGET    a symbolic link; =TARGET is a hard link
//     NAME            a layer
//     +NAME           in the last layer: a file with device code, a folder (NAME/), or a link
//     +NAME TEXT      in the last layer: a text file; if TEXT is @, all that follows the plan's NUL
#include <stdio.h>

#include "base/text.h"
#include "tests/fuzz/targets.h"

enum { BLOCK = 512, NAME_BYTES = 100, SIZE_AT = 124, SUM_AT = 148, TYPE_AT = 156, TARGET_AT };
#define MOST_MEMBERS 64
#define MAGIC_AT 257
#define DEVICE_CODE LITERAL(".version 7.0\n.target sm_75\n.address_size 64\n.entry k(){ret;}\n")

static void put(uint8_t *header, size_t at, struct bytes text)
{
	text = bytes_slice(text, 0, NAME_BYTES);
	if (text.size)
		memcpy(header + at, text.data, text.size);
}

static void add_member(struct buffer *tar, struct bytes name, struct bytes contents)
{
	static const uint8_t zeros[BLOCK];
	uint8_t header[BLOCK] = {0};
	char number[24];
	bool is_symbolic = bytes_take(&contents, ">");
	header[TYPE_AT] = '0';
	if (is_symbolic || bytes_take(&contents, "=")) {
		header[TYPE_AT] = is_symbolic ? '2' : '1';
		put(header, TARGET_AT, contents);
		contents.size = 0;
	} else if (bytes_u8(name, name.size - 1) == '/') {
		header[TYPE_AT] = '5';
		contents.size = 0;
	}
	put(header, 0, name);
	put(header, MAGIC_AT, LITERAL("ustar\00000"));
	snprintf(number, sizeof(number), "%011zo", contents.size);
	put(header, SIZE_AT, bytes_of(number));
	put(header, SUM_AT, LITERAL("        "));
	unsigned sum = 0;
	array_each (byte, header)
		sum += *byte;
	snprintf(number, sizeof(number), "%06o", sum);
	put(header, SUM_AT, bytes_of(number));
	PROMISE(buffer_append(tar, BYTES_IN(header)) && buffer_append(tar, contents) &&
		buffer_append(tar, (struct bytes){zeros, -contents.size % BLOCK}));
}

static void end_archive(struct buffer *tar)
{
	static const uint8_t zeros[2 * BLOCK];
	PROMISE(buffer_append(tar, BYTES_IN(zeros)));
}

static void take_layer(struct bytes *plan, struct bytes program, size_t *members,
		       struct buffer *layer)
{
	layer->size = 0;
	while (++*members < MOST_MEMBERS && bytes_take(plan, "+")) {
		struct bytes line = bytes_split(plan, '\n');
		struct bytes name = bytes_split(&line, ' ');
		if (bytes_equal(line, LITERAL("@")))
			line = program;
		add_member(layer, name, line.size ? line : DEVICE_CODE);
	}
	end_archive(layer);
}

static void build_image(struct bytes input, struct buffer *image)
{
	AUTO_BUFFER layer = {0};
	struct bytes plan = bytes_split(&input, '\0');
	for (size_t members = 0; plan.size && members < MOST_MEMBERS; members++) {
		struct bytes line = bytes_split(&plan, '\n');
		struct bytes name = bytes_split(&line, ' ');
		if (!line.size)
			take_layer(&plan, input, &members, &layer);
		add_member(image, name, line.size ? line : buffer_view(&layer));
	}
	end_archive(image);
}

void fuzz_image(struct bytes input)
{
	AUTO_BUFFER image = {0};
	build_image(input, &image);
	fuzz_package(buffer_view(&image));
}

// Reaches the image's variables, its ld.so.conf and the search for its libraries.
void fuzz_environment(struct bytes input)
{
	AUTO_BUFFER image = {0};
	build_image(input, &image);
	run_command_on((const char *[]){"check", "--gpu=7.5", "--driver=550",
					input.size % 2 ? "--json" : "-v", NULL},
		       buffer_view(&image));
}
