// The file that -o names.
#pragma once

#include "cmd/shell/session.h"

struct destination {
	const char *path;
	bool force;
};

bool destination_is_output(const struct destination *destination);
// A snapshot or a report is meant to be renewed, but a slip of the hand must not cost a build.
// `is_ours` gets the file's first bytes, and `kind` names what it looks for. These two complain.
bool destination_check(struct session *session, const struct destination *destination,
		       bool (*is_ours)(struct bytes head), const char *kind);
bool destination_write(struct session *session, const struct destination *destination,
		       const model_list *inputs, struct bytes contents);
