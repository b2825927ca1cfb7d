// A buffered pass over a source or a stream, so that one parser serves files, pipes and package
// members. A failure ends the input early and stays in `error`.
#pragma once

#include "base/packing.h"
#include "base/source.h"

struct rereading;

// Produces up to `capacity` bytes; *got is 0 at the end.
typedef bool reader_pull(void *context, void *into, size_t capacity, size_t *got,
			 struct error *error);
// Sees each byte of a stream once, in order.
typedef void reader_tap(void *context, uint64_t offset, struct bytes chunk);

#define READER_CHUNK (128 * KIB)

struct reader {
	uint64_t offset; // of the next byte
	struct error error;
	struct source source; // valid when reader_is_seekable()
	uint64_t stated_size; // of a stream, by its archive; or 0

	reader_pull *pull;
	void *pull_context;
	reader_tap *tap;
	void *tap_context;
	struct buffer window;
	size_t start; // where `offset` lies in the window
	bool ended;

	// To tell what the parts of a stream cost in a compressed input. That input is
	// `is_stepwise`: it hands out small pieces, and its decoder must deliver what one gave
	// before it takes more.
	bool is_stepwise;
	const struct reader *packed; // that input, whose offset goes into `marks`; or NULL
	packing_marks marks;

	struct rereading *rereading; // for a stream that can be read again; else NULL
};

#define AUTO_READER AUTO(reader_release) struct reader

struct reader reader_of_source(const struct source *source);
struct reader reader_of_stream(reader_pull *pull, void *context);
void reader_release(struct reader *reader);

static inline bool reader_is_seekable(const struct reader *reader)
{
	return !reader->pull;
}

static inline bool reader_can_be_reread(const struct reader *reader)
{
	return reader_is_seekable(reader) || reader->rereading;
}

static inline bool reader_failed(const struct reader *reader)
{
	return reader->error.kind != ERROR_NONE;
}

// The next bytes: at least `least` unless the input ends. When it must read, it asks for `ahead`.
// The result is valid until the next peek or skip.
struct bytes reader_peek(struct reader *reader, size_t least, size_t ahead);

// Returns how many bytes there were to skip.
uint64_t reader_skip(struct reader *reader, uint64_t count);

// Takes whatever comes next, up to `most` bytes. Empty at the end.
struct bytes reader_next(struct reader *reader, uint64_t most);

// Appends up to `most` bytes. False if memory ran out.
bool reader_collect(struct reader *reader, uint64_t most, struct buffer *into);

// Seekable readers only.
void reader_seek(struct reader *reader, uint64_t offset);

// Starts with the bytes that are already buffered. NULL removes the tap.
void reader_set_tap(struct reader *reader, reader_tap *tap, void *context);
