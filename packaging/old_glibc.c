// What code compiled against a recent glibc calls, and glibc 2.17 lacks. Only the portable build
// links this. It avoids glibc's headers for these functions, which would rename them.
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-*)
#include <dlfcn.h>
#include <link.h>
#include <linux/fcntl.h>
#include <stdarg.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

// Hidden, so that the CUDA driver and other loaded libraries still get glibc's own.
#pragma GCC visibility push(hidden)
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

#if !defined(__x86_64__) && !defined(__aarch64__)
#error "the portable build is for x86-64 and aarch64, where glibc's struct stat is the kernel's"
#endif

// json-c seeds its hash tables with this. On a kernel without it, json-c reads /dev/urandom.
ssize_t getrandom(void *into, size_t size, unsigned flags)
{
	return syscall(SYS_getrandom, into, size, flags);
}

// Before 2.34, glibc left it to the program to run the program's constructors.

typedef void constructor(int count, char **arguments, char **environment);
extern constructor *const __init_array_start[], *const __init_array_end[];

static void run_constructors(int count, char **arguments, char **environment)
{
	for (constructor *const *next = __init_array_start; next != __init_array_end; next++)
		(*next)(count, arguments, environment);
}

__attribute__((visibility("default"))) int
__real___libc_start_main(void *main_function, int count, char **arguments, constructor *start,
			 void *finish, void *finish_loader, void *stack_end);

int __wrap___libc_start_main(void *main_function, int count, char **arguments, constructor *start,
			     void *finish, void *finish_loader, void *stack_end)
{
	return __real___libc_start_main(main_function, count, arguments,
					start ? start : run_constructors, finish, finish_loader,
					stack_end);
}

// 2.32: a hint to libstdc++, for which "no" is always safe.
char __libc_single_threaded;

// 2.33 made functions of the stat macros.

int fstatat(int directory, const char *path, void *status, int flags)
{
	return (int)syscall(SYS_newfstatat, directory, path, status, flags);
}

int fstat(int descriptor, void *status)
{
	return (int)syscall(SYS_fstat, descriptor, status);
}

int stat(const char *path, void *status)
{
	return fstatat(AT_FDCWD, path, status, 0);
}

int lstat(const char *path, void *status)
{
	return fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}

int fstatat64(int, const char *, void *, int) __attribute__((alias("fstatat")));
int fstat64(int, void *) __attribute__((alias("fstat")));
int stat64(const char *, void *) __attribute__((alias("stat")));
int lstat64(const char *, void *) __attribute__((alias("lstat")));

// 2.28 and 2.38 gave old functions new names. The __isoc23 ones differ only in accepting "0b101".

#define IN_GLIBC(name) __asm__(#name) __attribute__((visibility("default")))

int old_fcntl(int descriptor, int command, ...) IN_GLIBC(fcntl);

int fcntl64(int descriptor, int command, ...)
{
	va_list rest;
	va_start(rest, command);
	void *argument = va_arg(rest, void *);
	va_end(rest);
	return old_fcntl(descriptor, command, argument);
}

#define RENAMED_STRTO(type, name)                                                                  \
	type old_##name(const char *text, char **end, int base) IN_GLIBC(name);                    \
	type __isoc23_##name(const char *text, char **end, int base)                               \
	{                                                                                          \
		return old_##name(text, end, base);                                                \
	}

RENAMED_STRTO(long, strtol)
RENAMED_STRTO(long long, strtoll)
RENAMED_STRTO(unsigned long, strtoul)
RENAMED_STRTO(unsigned long long, strtoull)

// 2.35: how libgcc finds the unwind tables for an address.
#ifdef DLFO_EH_SEGMENT_TYPE

struct search {
	uintptr_t address;
	struct dl_find_object *result;
};

static int search_object(struct dl_phdr_info *object, size_t size, void *context)
{
	const struct search *search = context;
	uintptr_t unwind_table = 0;
	int found = 0;
	(void)size;
	for (size_t i = 0; i < object->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
		uintptr_t start = object->dlpi_addr + segment->p_vaddr;
		if (segment->p_type == PT_LOAD && search->address - start < segment->p_memsz)
			found = 1;
		if (segment->p_type == DLFO_EH_SEGMENT_TYPE)
			unwind_table = start;
	}
	// NOLINTNEXTLINE(performance-no-int-to-ptr)
	*search->result = (struct dl_find_object){.dlfo_eh_frame = (void *)unwind_table};
	return found;
}

int _dl_find_object(void *address, struct dl_find_object *result)
{
	struct search search = {(uintptr_t)address, result};
	return dl_iterate_phdr(search_object, &search) ? 0 : -1;
}

#endif
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-*)
