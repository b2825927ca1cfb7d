// A failure, with its cause and place. The caller owns the struct, so reporting needs no memory.
// Functions that can fail return false and fill it in.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/system.h"

#define PRINTF(format_index, first) __attribute__((format(PRINTF_DIALECT, format_index, first)))
#define NO_OFFSET UINT64_MAX

enum error_kind {
	ERROR_NONE,
	ERROR_DAMAGED,
	ERROR_UNSUPPORTED,
	ERROR_LIMIT,
	ERROR_IO,
	ERROR_MEMORY,
	ERROR_USAGE,
};

// What the user could change. Only view/ knows the flags for these.
enum remedy {
	REMEDY_NONE,
	REMEDY_RAISE_ENTRY_SIZE,
	REMEDY_RAISE_EXPANSION,
	REMEDY_RAISE_DEPTH,
	REMEDY_FIND_MEMBER,
	REMEDY_SAVE_DEEP,
	REMEDY_SAVE_KERNELS,
	REMEDY_DOWNLOAD,
	REMEDY_FETCH_LFS,
	REMEDY_SEPARATE,
	REMEDY_SAVE_DIRECTLY,
	REMEDY_UNPACK,
	REMEDY_GIVE_WITH_R,
	// The program that unpacks what we cannot.
	REMEDY_RUN_ZSTD,
	REMEDY_RUN_7Z,
	REMEDY_RUN_UNRAR,
	REMEDY_RUN_UNSQUASHFS,
	REMEDY_RUN_APPTAINER,
	REMEDY_RUN_APPIMAGE,
	REMEDY_RUN_MAKESELF,
	REMEDY_RUN_INSTALLER,
};

struct error {
	enum error_kind kind;
	enum remedy remedy;
	uint64_t offset; // in the file or member being read, or NO_OFFSET
	char message[360];
};

PRINTF(4, 5)
void error_set(struct error *error, enum error_kind kind, uint64_t offset, const char *format, ...);

struct system_error_text {
	char text[160];
};

// For a value of errno.
struct system_error_text system_error_text(int code);

// Appends the system's text for errno to the message.
PRINTF(3, 4) void error_set_system(struct error *error, uint64_t offset, const char *format, ...);

// These yield false where a static analyser can see it: `return fail(...)`.
static inline bool error_result(void)
{
	return false;
}

#define fail(...) (error_set(__VA_ARGS__), error_result())
#define fail_curable(error, cure, ...)                                                             \
	(error_set(error, __VA_ARGS__), (error)->remedy = (cure), error_result())
#define fail_system(...) (error_set_system(__VA_ARGS__), error_result())
#define fail_damaged(error, ...) fail(error, ERROR_DAMAGED, __VA_ARGS__)
#define fail_usage(error, ...) fail(error, ERROR_USAGE, NO_OFFSET, __VA_ARGS__)
#define fail_memory(error) fail(error, ERROR_MEMORY, NO_OFFSET, "out of memory")
