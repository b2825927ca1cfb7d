// A distribution's RECORD: a line for each of its files, with its hash and its size.
#pragma once

#include "base/digest.h"

bool record_lists(struct bytes record, const char *place);
// Says whether that changed it.
bool record_update(struct buffer *record, const char *place, const struct digest *digest,
		   uint64_t size);
