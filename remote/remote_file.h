// A file on a web server, as a store. With ranges it can be read anywhere, and else as a stream.
#pragma once

#include "base/progress.h"
#include "base/store.h"
#include "remote/transfer.h"

// For remote_file_release(); NULL if memory ran out. A fragment may give the file's SHA-256.
struct remote_file *remote_file_create(const char *text, const struct http_settings *settings);
void remote_file_release(struct remote_file *file);

struct store remote_store(const struct remote_file *file);
// Writes it to a new file, if it has its hash.
bool remote_file_save(const struct remote_file *file, const char *path, struct progress *progress,
		      struct error *error);
