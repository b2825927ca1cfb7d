// glibc's /etc/ld.so.cache, which is all that the dynamic linker knows of ld.so.conf.
#pragma once

#include "base/buffer.h"
#include "base/map.h"

struct linker_cache {
	struct buffer file;
	MAP(word_list) paths; // by soname, in the cache's order
};

// Indexes cache->file. What is no cache gives none, as it does for the linker.
void linker_cache_index(struct linker_cache *cache);
void linker_cache_release(struct linker_cache *cache);
