// The members of archives, and the contents of compressed streams, in one pass and without
// unpacking. Wheels, conda packages, .deb and .rpm files are nestings of these.
#pragma once

#include <stdatomic.h>

#include "archive/bookmarks.h"
#include "base/limits.h"
#include "base/progress.h"
#include "base/reader.h"

#define ZIP_MAGIC LITERAL("PK\3\4")
#define SEVEN_ZIP_MAGIC LITERAL("7z\xbc\xaf\x27\x1c")

enum member_type { MEMBER_FILE, MEMBER_FOLDER, MEMBER_HARD_LINK, MEMBER_SYMBOLIC_LINK };

struct member {
	size_t index;
	const char *name;	 // NULL for the contents of a compressed stream
	struct reader *contents; // NULL in a thin archive, where `name` is a path
	struct bookmarking
		*bookmarking; // for a deflated member of a zip on disk, if the visitor asks
};

// What one input file has expanded to, through all its layers.
struct expansion {
	const struct limits *limits;
	_Atomic uint64_t input_bytes, output_bytes;
	_Atomic uint64_t excused_bytes; // of members that are known to be nearly all zeros
};

struct archive_visitor {
	// Each member of any type, before it is visited. `target` is NULL but for a link.
	void (*list)(void *context, const char *name, enum member_type type, const char *target);
	// A member that is not wanted is neither read nor checked.
	bool (*wants)(void *context, size_t index, const char *name);
	// A checksum is tested when `contents` reaches its end.
	void (*visit)(void *context, const struct member *member);
	void *context;
	struct expansion *expansion;
	struct bookmark_spools spools;
	bool may_lack_end;     // a layer, whose size its manifest states
	bool may_unpack_ahead; // on another thread
	// For handing the work to another program.
	const char *disk_path; // of the file that the input lies in, or NULL
	struct progress *progress;
};

// False when the package itself is at fault. A member's fault stays in the member's reader.
typedef bool archive_walker(struct reader *input, const struct archive_visitor *visitor,
			    struct error *error);

struct archive_format {
	const char *name;
	archive_walker *walk; // NULL when we know the format but cannot read it
	enum remedy remedy;   // for that case
	bool has_index;	      // several walks of one seekable file can share out its members
	bool has_links;	      // its walk calls `list`
	bool hops; // it reads its input out of order, so a member's packed bytes are not known
};

// The last walks the folder that the visitor's `disk_path` lies in, as a thin archive.
extern const struct archive_format zip_format, tar_format, folder_format;

// A walk that knows links reads more, so a zip gets one only if it has a link and names matter.
extern const struct archive_format linked_zip_format;
bool zip_has_link(const struct source *zip);

// NULL if the input is no archive. It is left unread; *start is the length of a script before it.
const struct archive_format *archive_recognise(struct reader *input, uint64_t *start);
// For an ELF file that is only the launcher of a file system behind it; else NULL.
const struct archive_format *archive_in_program(struct bytes head);
