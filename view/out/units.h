// Numbers as people read them.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct phrase {
	char text[128];
};

struct phrase as_count(uint64_t count);			       // 23,983
struct phrase as_size(uint64_t bytes);			       // 451 MiB
struct phrase as_duration(double seconds);		       // 1 min 05 s
struct phrase as_size_change(uint64_t before, uint64_t after); // +1.2 MiB
// Rounding never makes a part look like all or nothing: "<1%", "13%", ">99%".
struct phrase as_share(uint64_t part, uint64_t whole);
// "1 container", "456 containers"; "entry" and "library" get their "ies".
struct phrase as_many(uint64_t count, const char *noun);
// At most 32 columns, and never empty for a part that is not 0.
struct phrase as_bar(uint64_t part, uint64_t whole, unsigned columns, bool unicode);
