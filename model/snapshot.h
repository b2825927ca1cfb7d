// Snapshots: a model saved as text. docs/maintainers/formats.md defines the format.
//
// The hashes of fatbin/code_hash.h, and so kernel_name_mask(), are part of the format.
//
// Every version that was ever released must stay readable. To change the format, raise
// SNAPSHOT_VERSION, keep the old reader, and freeze its files in tests/released/ when it is
// released.
#pragma once

#include "base/parallel.h"
#include "base/reader.h"
#include "model/wants.h"

#define SNAPSHOT_MAGIC "fatscope-snapshot "
#define SNAPSHOT_VERSION 3

bool snapshot_has_magic(struct bytes head);

enum {
	SNAPSHOT_KERNELS = 1, // save them, where they were read with DETAIL_CODE
	SNAPSHOT_DEEP = 2,    // the scan looked for bare cubins
};

struct snapshot {
	// Given. Kernel names go into this set, under this lock.
	struct names *kernel_names;
	struct lock *lock;
	// Filled in, on failure too. Files without containers only tell what links what.
	host_file_list files;
	node_list nodes; // below the snapshot's own
	bool is_deep;
	uint64_t package_bytes;
};

bool snapshot_read(struct reader *input, const struct node *node, struct snapshot *snapshot,
		   struct error *error);

// Asks for every fact that any question could, since none can be learned later.
void snapshot_wants(const struct model *model, unsigned flags, struct wants *wants);
void snapshot_write(const struct model *model, unsigned flags, struct buffer *into);

// How the kind of a build is stored; NULL for a node that is no build.
const char *snapshot_build_word(enum node_kind kind);

// The checksum of the lines so far, given that of the lines before.
static inline uint64_t snapshot_checksum(uint64_t before, struct bytes line)
{
	return before * 31 + bytes_hash(line);
}
