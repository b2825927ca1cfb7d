// Lets tests/libcuda_double, which is written for Linux, build as a test double of nvcuda.dll.
// It is included before each of its files, and runs only under wine.
#pragma once

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *strndup(const char *text, size_t most);
char *strsep(char **rest, const char *separators);
void pause(void);
#define reallocarray(items, count, size) realloc(items, (count) * (size))
#define explicit_bzero(bytes, size) memset(bytes, 0, size)
#define MAX __max

// The number that Linux knows the process by, so that a test can look for it in /proc.
int linux_process_number(void);
#define getpid linux_process_number

void crash(void);
#define raise(signal) crash()

#define fopen(path, mode) fopen(path, "ab")

#define O_CLOEXEC 0
int lock_for_good(int descriptor);
#define flock(descriptor, how) lock_for_good(descriptor)

// One stream at a time, which fflush() copies to memory.
FILE *open_memstream(char **bytes, size_t *size);
int flush_memory(FILE *stream);
#define fflush(stream) flush_memory(stream)

// DOUBLE_PTXAS needs a fork, and aborts when there is none.
#define memfd_create(name, flags) (-1)
#define pwrite(descriptor, bytes, size, offset) (-1)
#define pread(descriptor, into, size, offset) (-1)
#define fork() (-1)
#define waitpid(child, status, options) (-1)
#define WIFEXITED(status) 0
#define WEXITSTATUS(status) 0
