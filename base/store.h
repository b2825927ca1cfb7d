// An input that can be opened as a source, and opened again when more of it is wanted. Another kind
// of input is another `open` function.
#pragma once

#include "base/file.h"
#include "base/reader.h"

struct open_store;

struct store {
	// Sets `source`, and for what can change, `file`. NULL in a zeroed store, which is none.
	bool (*open)(const struct store *store, struct open_store *opened, struct error *error);
	const void *address;	   // what it opens, which must outlive the store
	struct file_status status; // as it was at first
	bool was_opened;
	bool is_remote; // so it is best read by one thread, from its start on
};

// It must not be moved.
struct open_store {
	struct store again; // opens the same bytes, or fails
	struct source source;
	struct file file;
	// For a kind that needs them.
	void *state;
	reader_pull *pull; // of that state, if it has no source, and can only be read through once
	bool (*verify)(const struct open_store *opened, struct error *error); // by its checksum
	void (*close)(struct open_store *opened);
};

#define AUTO_OPEN_STORE AUTO(store_close) struct open_store

struct store store_on_disk(const char *path);
struct store store_of_bytes(struct bytes bytes);
// The source must outlive it.
struct store store_of_source(const struct source *source);
// NULL unless it is a file on disk.
const char *store_path(const struct store *store);

bool store_open(const struct store *store, struct open_store *opened, struct error *error);
// Fails if it has changed since it was first opened.
bool store_check_unchanged(const struct open_store *opened, struct error *error);
// While set, only what is asked for is fetched, and nothing is read ahead.
void store_expect_hops(const struct open_store *opened, bool hopping);
void store_close(struct open_store *opened);
