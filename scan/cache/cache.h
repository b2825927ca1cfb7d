// Keeps what was learned of a remote file, by its SHA-256, so that it need not be fetched again.
#pragma once

#include "scan/walk/inputs.h"

// Fills visit->found from the cache, or else reads the input, and notes it for cache_save().
void cache_visit(const struct visit *visit, const struct input *input);
// Whether the file was read just now, and is to be kept.
bool cache_will_keep(const struct scan *scan, const struct host_file *file);
// A file from the cache has no way back to its bytes. This reads its input again, for that.
void cache_revive(struct scan *scan, const struct host_file *file);
// A cache that cannot be written costs only time.
void cache_save(struct scan *scan);
