// What base/ asks of each system, beyond file.h. Those without an error set errno on failure.
#pragma once

#include "base/new_file.h"

// May give less than was asked for, and nothing at the end.
bool file_read_at(const struct file *file, uint64_t offset, void *into, size_t capacity,
		  size_t *got);

// In any order.
bool directory_read(const char *path, directory_listing *listing, struct error *error);
// One level. True if it was there already.
bool directory_make(const char *path);

// Opens draft->file.
bool draft_create(struct draft *draft, struct error *error);
void file_size_limit_as_error(void);
unsigned long own_process_number(void);

// `path` ends in XXXXXX, which these replace. The file is gone once it is closed.
bool file_make_temporary(char *path, struct file *file);
bool directory_make_temporary(char *path);
// With the files in it.
void directory_remove(const char *path);
