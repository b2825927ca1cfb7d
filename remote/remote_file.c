#include "remote/remote_file.h"

#include "archive/zip_index.h"
#include "base/new_file.h"
#include "base/parallel.h"
#include "remote/url.h"

#define KEPT_BEHIND (512 * KIB) // readers go back to a header that they have passed
#define LONGEST_GAP (256 * KIB) // passing it is quicker than a new request
#define LONGEST_INDEX (256 * MIB)

// The file's end is kept apart, so that a look at a zip's index does not break the way through.
struct reading {
	struct lock lock;
	struct transfer transfer;
	struct buffer window; // ends where the transfer stands
	struct buffer tail;
	uint64_t pulled; // of a stream
	struct digesting digesting;
	uint64_t hashed;
	bool is_digest_taken;
};

static uint64_t window_start(const struct reading *reading)
{
	return reading->transfer.offset - reading->window.size;
}

static uint64_t tail_start(const struct reading *reading)
{
	return reading->tail.size ? reading->transfer.size - reading->tail.size : UINT64_MAX;
}

static void hash(struct reading *reading, uint64_t offset, struct bytes bytes)
{
	if (offset > reading->hashed || reading->is_digest_taken ||
	    !reading->transfer.file->has_digest)
		return;
	bytes = bytes_from(bytes, reading->hashed - offset);
	digest_add(&reading->digesting, bytes);
	reading->hashed += bytes.size;
}

// Says in *has_more whether the window grew.
static bool advance(struct reading *reading, bool *has_more, struct error *error)
{
	struct buffer *window = &reading->window;
	if (window->size > 4 * KEPT_BEHIND) {
		memcpy(window->data, window->data + window->size - KEPT_BEHIND, KEPT_BEHIND);
		window->size = KEPT_BEHIND;
	}
	uint64_t before = reading->transfer.offset;
	if (!transfer_next(&reading->transfer, tail_start(reading), window, error))
		return false;
	*has_more = reading->transfer.offset > before;
	hash(reading, window_start(reading), buffer_view(window));
	return true;
}

static void seek(struct reading *reading, uint64_t offset)
{
	transfer_seek(&reading->transfer, offset);
	reading->window.size = 0;
}

static bool extend_tail(struct reading *reading, uint64_t from, struct error *error)
{
	AUTO_BUFFER longer = {0};
	uint64_t end = MIN(tail_start(reading), reading->transfer.size);
	uint64_t resume = reading->transfer.offset;
	bool is_read = true;
	transfer_seek(&reading->transfer, from);
	reading->transfer.length = end - from;
	for (size_t before = SIZE_MAX; is_read && longer.size < end - from;) {
		is_read = before != longer.size ||
			  fail(error, ERROR_IO, NO_OFFSET, "it is shorter than it was");
		before = longer.size;
		is_read = is_read && transfer_next(&reading->transfer, end, &longer, error);
	}
	transfer_seek(&reading->transfer, resume);
	longer.size = (size_t)MIN(longer.size, end - from);
	if (!is_read || !buffer_append(&longer, buffer_view(&reading->tail)))
		return is_read && fail_memory(error);
	buffer_release(&reading->tail);
	reading->tail = longer;
	longer = (struct buffer){0};
	return true;
}

static bool fetch_tail(struct reading *reading, struct error *error)
{
	uint64_t size = reading->transfer.size;
	struct zip_end end;
	if (!extend_tail(reading, size - LONGEST_ZIP_TAIL, error))
		return false;
	bool has_more = zip_end_read(buffer_view(&reading->tail), &end) &&
			end.index_bytes < MIN(LONGEST_INDEX, size - end.records_bytes) &&
			end.index_bytes + end.records_bytes > reading->tail.size;
	return !has_more || extend_tail(reading, size - end.records_bytes - end.index_bytes, error);
}

// Gives at least one byte from the offset on, or none at the end.
static bool bytes_at(struct reading *reading, uint64_t offset, struct bytes *bytes,
		     struct error *error)
{
	const struct transfer *transfer = &reading->transfer;
	bool is_far = offset > transfer->offset + LONGEST_GAP;
	if (is_far && !reading->tail.size && offset + LONGEST_ZIP_TAIL >= transfer->size &&
	    !fetch_tail(reading, error))
		return false;
	if (offset >= tail_start(reading)) {
		*bytes = bytes_from(buffer_view(&reading->tail), offset - tail_start(reading));
		return true;
	}
	if (is_far || offset < window_start(reading))
		seek(reading, offset);
	for (bool has_more = true; has_more && offset >= transfer->offset;)
		if (!advance(reading, &has_more, error))
			return false;
	*bytes = bytes_from(buffer_view(&reading->window), offset - window_start(reading));
	return true;
}

static bool read_anywhere(const void *store, uint64_t offset, void *into, size_t size,
			  struct error *error)
{
	struct reading *reading = ((const struct open_store *)store)->state;
	bool is_read = true;
	lock_acquire(&reading->lock);
	for (size_t done = 0; is_read && done < size;) {
		struct bytes next = {0};
		is_read = bytes_at(reading, offset + done, &next, error) &&
			  (next.size || fail(error, ERROR_IO, offset, "it is shorter than it was"));
		next = bytes_slice(next, 0, size - done);
		memcpy((uint8_t *)into + done, next.data, next.size);
		done += next.size;
	}
	lock_release(&reading->lock);
	return is_read;
}

static bool pull(void *context, void *into, size_t capacity, size_t *got, struct error *error)
{
	struct reading *reading = context;
	struct bytes next;
	if (!bytes_at(reading, reading->pulled, &next, error))
		return false;
	*got = MIN(capacity, next.size);
	memcpy(into, next.data, *got);
	reading->pulled += *got;
	return true;
}

// It fetches what the readers have passed over.
static bool verify(const struct open_store *opened, struct error *error)
{
	struct reading *reading = opened->state;
	const struct remote_file *file = reading->transfer.file;
	if (!file->has_digest)
		return true;
	for (struct bytes next = LITERAL("-"); next.size;) {
		uint64_t offset = reading->hashed;
		if (!bytes_at(reading, offset, &next, error))
			return false;
		hash(reading, offset, next);
	}
	struct digest digest = digest_finish(&reading->digesting);
	reading->is_digest_taken = true;
	return digests_equal(&digest, &file->digest) ||
	       fail_damaged(error, NO_OFFSET, "its SHA-256 is %s, but should be %s",
			    digest_in_hex(&digest).text, digest_in_hex(&file->digest).text);
}

static void close_remote(struct open_store *opened)
{
	struct reading *reading = opened->state;
	if (!reading->is_digest_taken)
		digest_finish(&reading->digesting);
	transfer_release(&reading->transfer);
	buffer_release(&reading->window);
	buffer_release(&reading->tail);
	free(reading);
}

static bool open_remote(const struct store *store, struct open_store *opened, struct error *error)
{
	struct reading *reading = memory_array(1, sizeof(*reading));
	if (!reading)
		return fail_memory(error);
	*reading =
		(struct reading){.lock = LOCK_INIT,
				 .transfer = {.file = store->address, .size = store->status.size}};
	digest_start(&reading->digesting);
	opened->state = reading;
	opened->verify = verify;
	opened->close = close_remote;
	if (!store->was_opened && !advance(reading, &(bool){false}, error))
		return false;
	opened->again.status.size = reading->transfer.size;
	if (store->was_opened || reading->transfer.has_ranges)
		opened->source = (struct source){read_anywhere, opened, 0, reading->transfer.size};
	else
		opened->pull = pull;
	return true;
}

struct store remote_store(const struct remote_file *file)
{
	return (struct store){.open = open_remote, .address = file, .is_remote = true};
}

bool remote_file_save(const struct remote_file *file, const char *path, struct progress *progress,
		      struct error *error)
{
	AUTO_OPEN_STORE opened = {0};
	AUTO_DRAFT draft = {0};
	struct bytes next = LITERAL("-");
	if (!store_open((struct store[]){remote_store(file)}, &opened, error) ||
	    !draft_begin(&draft, path, NEW_FILE_LARGE | NEW_FILE_DURABLE, error))
		return false;
	for (uint64_t offset = 0; next.size; offset += next.size) {
		if (!bytes_at(opened.state, offset, &next, error) ||
		    !draft_write(&draft, next, error))
			return false;
		progress_add(progress, next.size);
	}
	return verify(&opened, error) && draft_publish(&draft, error);
}

struct remote_file *remote_file_create(const char *text, const struct http_settings *settings)
{
	struct remote_file *file = memory_array(1, sizeof(*file));
	struct url url = url_parse(text);
	AUTO_BUFFER secret = {0};
	if (!file)
		return NULL;
	url_decode(url.secret, &secret);
	if (secret.size && !strchr(buffer_text(&secret), ':'))
		buffer_add(&secret, ":");
	*file = (struct remote_file){.settings = settings,
				     .url = url_to_request(&url),
				     .name = url_to_show(&url),
				     .secret = secret.size ? string_from(buffer_view(&secret))
							   : NULL};
	file->has_digest = bytes_take(&url.fragment, "sha256=") &&
			   digest_from_hex(bytes_until(url.fragment, '&'), &file->digest);
	if (file->url && file->name)
		return file;
	remote_file_release(file);
	return NULL;
}

void remote_file_release(struct remote_file *file)
{
	if (!file)
		return;
	free(file->url);
	free(file->secret);
	free(file->name);
	free(file);
}
