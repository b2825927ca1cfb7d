// What a scan of bytes in memory shows, in a form that property tests can compare.
#pragma once

#include "scan/scan.h"

enum way { AS_FILE, AS_PIPE };

struct observation {
	bool passed; // no error
	size_t entries;
	uint64_t fingerprint; // of every container and entry, but not of the files' names
};

// With `payloads`, the stored bytes of each container count too.
struct observation observe(struct bytes input, enum way way, bool payloads);
void scan_bytes_by(struct bytes input, enum way way, bool payloads, struct scan *scan);

// A number below `bound`. The same seed always gives the same sequence.
uint64_t random_below(uint64_t *seed, uint64_t bound);
