// The small things of error.h, memory.h, parallel.h and text.h.
#include <fnmatch.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/text.h"

struct system_error_text system_error_text(int code)
{
	struct system_error_text reason;
	char spare[sizeof(reason.text)];
	snprintf(reason.text, sizeof(reason.text), "%s", strerror_r(code, spare, sizeof(spare)));
	return reason;
}

void *memory_map_sparse(size_t size)
{
	void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (pages != MAP_FAILED)
		return pages;
	memory_note_failure();
	return NULL;
}

void memory_unmap(void *pages, size_t size)
{
	if (pages)
		munmap(pages, size);
}

void memory_prefer_large_pages(void *start, size_t size)
{
	const size_t large_page = 2 * MIB;
	size_t skipped = -(uintptr_t)start % large_page;
	if (size >= skipped + large_page)
		madvise((char *)start + skipped, size - skipped, MADV_HUGEPAGE);
}

unsigned cpu_count(void)
{
	cpu_set_t allowed;
	if (sched_getaffinity(0, sizeof(allowed), &allowed) != 0)
		return 1;
	return (unsigned)CPU_COUNT(&allowed);
}

bool text_matches(const char *glob, const char *text)
{
	return fnmatch(glob, text, 0) == 0;
}

size_t stack_limit(void)
{
	struct rlimit limit;
	return getrlimit(RLIMIT_STACK, &limit) == 0 ? (size_t)limit.rlim_cur : 0;
}

unsigned cpu_level(void)
{
#ifdef __x86_64__
	// Each level has more features than these, but no CPU has these without the rest.
	return __builtin_cpu_supports("avx512vl") ? 4
	       : __builtin_cpu_supports("avx2")	  ? 3
	       : __builtin_cpu_supports("sse4.2") ? 2
						  : 1;
#else
	return 1;
#endif
}
