// The members of zip, tar and ar archives, and the contents of compressed streams, in one pass
// and without unpacking. Wheels, conda packages and .deb files are nestings of these.
#pragma once

#include <stdatomic.h>

#include "base/limits.h"
#include "base/progress.h"
#include "base/reader.h"

#define ZIP_MAGIC LITERAL("PK\3\4")

struct member {
	size_t index;
	const char *name;	 // NULL for the contents of a compressed stream
	struct reader *contents; // NULL in a thin archive, where `name` is a path
};

// What one input file has expanded to, through all its layers.
struct expansion {
	const struct limits *limits;
	_Atomic uint64_t input_bytes, output_bytes;
};

struct archive_visitor {
	// A member that is not wanted is neither read nor checked.
	bool (*wants)(void *context, size_t index, const char *name);
	// A checksum is tested when `contents` reaches its end.
	void (*visit)(void *context, const struct member *member);
	void *context;
	struct expansion *expansion;
	// For handing the work to another program.
	const char *disk_path; // when the input is the whole of that file; else NULL
	unsigned threads;
	struct progress *progress;
};

// False when the package itself is at fault. A member's fault stays in the member's reader.
typedef bool archive_walker(struct reader *input, const struct archive_visitor *visitor,
			    struct error *error);

struct archive_format {
	const char *name;
	size_t magic_offset;
	const char *magic;
	size_t magic_size;
	archive_walker *walk; // NULL when we know the format but cannot read it
	bool has_index;	      // several walks of one seekable file can share out its members
};

// NULL if the head is not that of a package.
const struct archive_format *archive_recognise(struct bytes head);
