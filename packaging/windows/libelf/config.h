// libelf is written for glibc. This folder stands in for the headers that it wants. fatscope opens
// only images in memory, so the calls on files are never made, and just fail.
#pragma once

#include <errno.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define HAVE_DECL_MEMPCPY 1
#define HAVE_DECL_REALLOCARRAY 1
#define HAVE_ERROR_H 1

#define uid_t unsigned
#define gid_t unsigned
#define F_GETFD 1
#define fcntl(descriptor, command) (errno = EBADF, -1)
#define pread(descriptor, into, size, offset) (errno = EBADF, -1)
#define pwrite(descriptor, bytes, size, offset) (errno = EBADF, -1)

#include <eu-config.h>
