// The names that cuobjdump gives to cubins, PTX and the members of an archive.
#pragma once

#include "model/model.h"

// "sm_90a". cuobjdump leaves the f off a cubin's target.
struct target_name cuobjdump_target_name(struct target target);

// "libfoo.so.3.sm_80.cubin". `source` is a path, or an identifier: paths with spaces between
// them. A `number` of 0 is left out. The name has no slash.
void cuobjdump_entry_name(struct bytes source, size_t number, struct target target,
			  struct buffer *name);

// Makes it a name that can be created, and that is safe to meet in a shell.
void cuobjdump_make_file_name(struct buffer *name);

struct archive_member {
	char *path;	   // as a host file's would be
	uint64_t from, to; // in the archive; both 0 in a thin one
};

typedef VECTOR(struct archive_member) member_list;

// Every member, with device code or without, if the path is a static library on disk. The scan
// reports any damage.
void cuobjdump_list_members(const char *path, member_list *members);
void member_list_release(member_list *members);

bool member_holds(const struct archive_member *member, const struct host_file *file);
