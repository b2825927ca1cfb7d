#pragma once

#define MAP_FAILED ((void *)-1)
#define mmap(...) MAP_FAILED
#define munmap(pages, size) ((void)0)
