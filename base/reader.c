#include "base/reader.h"

struct reader reader_of_source(const struct source *source)
{
	return (struct reader){.source = *source};
}

struct reader reader_of_stream(reader_pull *pull, void *context)
{
	return (struct reader){.pull = pull, .pull_context = context};
}

void reader_release(struct reader *reader)
{
	buffer_release(&reader->window);
	free(reader->marks.items);
}

static struct bytes buffered(const struct reader *reader)
{
	return bytes_from(buffer_view(&reader->window), reader->start);
}

static bool fetch(struct reader *reader, uint64_t at, uint8_t *into, size_t room, size_t *got)
{
	if (reader->pull)
		return reader->pull(reader->pull_context, into, room, got, &reader->error);
	*got = (size_t)MIN(room, reader->source.size - at);
	return source_read(&reader->source, at, into, *got, &reader->error);
}

// Reads once more, towards a window of `wanted` bytes.
static void refill(struct reader *reader, size_t wanted)
{
	struct buffer *window = &reader->window;
	size_t kept = window->size - reader->start;
	if (kept && reader->start)
		memmove(window->data, window->data + reader->start, kept);
	reader->start = 0;

	// Grown by steps, so that a false size in the input cannot claim memory for absent bytes.
	size_t room = MIN(wanted - kept, MAX(kept, READER_CHUNK));
	size_t got = 0;
	uint64_t at = reader->offset + kept;
	// Once memory has run out there will be no answer, so reading on would only take time.
	if (memory_ran_out() || !buffer_resize(window, kept + room))
		(void)fail_memory(&reader->error);
	else if (!fetch(reader, at, window->data + kept, room, &got))
		got = 0;
	if (reader_failed(reader) && reader->error.offset == NO_OFFSET)
		reader->error.offset = at;
	window->size = kept + got;
	reader->ended = !got;
	if (reader->packed)
		packing_note(&reader->marks, at + got, reader->packed->offset);
	if (got && reader->tap)
		reader->tap(reader->tap_context, at, (struct bytes){window->data + kept, got});
}

// Pieces end at fixed offsets, so that the marks do not depend on what happened to be buffered.
static size_t piece_size(const struct reader *reader)
{
	size_t step = reader->offset < 4 * MIB ? 128 : 2 * KIB;
	return step - (size_t)(reader->offset % step);
}

struct bytes reader_peek(struct reader *reader, size_t least, size_t ahead)
{
	bool is_piece = reader->is_stepwise && least;
	if (is_piece)
		least = MAX(least, piece_size(reader));
	while (buffered(reader).size < least && !reader->ended)
		refill(reader, MAX(least, ahead));
	return bytes_slice(buffered(reader), 0, is_piece ? least : SIZE_MAX);
}

struct bytes reader_next(struct reader *reader, uint64_t most)
{
	struct bytes next = bytes_slice(reader_peek(reader, most ? 1 : 0, READER_CHUNK), 0, most);
	reader->start += next.size;
	reader->offset += next.size;
	return next;
}

void reader_seek(struct reader *reader, uint64_t offset)
{
	offset = MIN(offset, reader->source.size);
	uint64_t window_offset = reader->offset - reader->start;
	if (offset >= window_offset && offset - window_offset <= reader->window.size)
		reader->start = (size_t)(offset - window_offset);
	else
		reader->start = reader->window.size = 0;
	reader->offset = offset;
	reader->ended = reader_failed(reader);
}

uint64_t reader_skip(struct reader *reader, uint64_t count)
{
	uint64_t from = reader->offset;
	if (reader_is_seekable(reader))
		reader_seek(reader, saturating_add(from, count));
	else
		while (reader_next(reader, count - (reader->offset - from)).size)
			;
	return reader->offset - from;
}

bool reader_collect(struct reader *reader, uint64_t most, struct buffer *into)
{
	for (struct bytes next; (next = reader_next(reader, most)).size; most -= next.size)
		if (!buffer_append(into, next))
			return false;
	return true;
}

void reader_set_tap(struct reader *reader, reader_tap *tap, void *context)
{
	reader->tap = tap;
	reader->tap_context = context;
	if (tap && buffered(reader).size)
		tap(context, reader->offset, buffered(reader));
}
