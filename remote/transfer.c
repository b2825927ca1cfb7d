#include "remote/transfer.h"

#include <inttypes.h>

#include "base/parallel.h"
#include "remote/url.h"

#define TRIES 4
#define MOST_REDIRECTS 10
// A reader may stop at any time, so the requests grow with what it has taken.
#define FIRST_REQUEST (128 * KIB)
#define LONGEST_REQUEST (256 * MIB)

static void reply_release(struct http_reply *reply)
{
	buffer_release(&reply->range);
	buffer_release(&reply->location);
}

static bool get_once(struct transfer *transfer, const char *place, const char *range,
		     struct http_reply *reply, struct error *error)
{
	const struct remote_file *file = transfer->file;
	struct url own = url_parse(file->url);
	struct url url = url_parse(place);
	AUTO_FREE char *request = url_to_request(&url);
	AUTO_BUFFER authorization = {0};
	const char *lines[] = {"Accept-Encoding: identity", range, NULL};
	if (url.scheme.size < own.scheme.size)
		return fail(error, ERROR_UNSUPPORTED, NO_OFFSET,
			    "the server redirects to a place that is less safe");
	if (file->secret && urls_have_one_origin(&own, &url)) {
		buffer_add(&authorization, "Authorization: Basic ");
		base64_append(bytes_of(file->secret), &authorization);
		lines[2] = buffer_text(&authorization);
	}
	reply->range.size = reply->location.size = 0;
	return request ? http_get(&transfer->http, file->settings, request,
				  &(word_list){lines, lines[2] ? 3 : 2, 0}, reply, error)
		       : fail_memory(error);
}

static bool get(struct transfer *transfer, const char *range, struct http_reply *reply,
		struct error *error)
{
	AUTO_BUFFER place = {0};
	buffer_add(&place, transfer->file->url);
	for (int hop = 0; hop <= MOST_REDIRECTS; hop++) {
		if (!get_once(transfer, buffer_text(&place), range, reply, error))
			return false;
		if (reply->status / 100 != 3 || !reply->location.size)
			return true;
		place.size = 0;
		buffer_append(&place, buffer_view(&reply->location));
	}
	return fail(error, ERROR_UNSUPPORTED, NO_OFFSET, "the server redirects without end");
}

static bool take_range(struct transfer *transfer, struct bytes text, struct error *error)
{
	uint64_t first;
	uint64_t last;
	uint64_t size;
	if (!bytes_take(&text, "bytes ") || !bytes_take_number(&text, &first) ||
	    !bytes_take(&text, "-") || !bytes_take_number(&text, &last) ||
	    !bytes_take(&text, "/") || !bytes_take_number(&text, &size) ||
	    first != transfer->offset || last < first || last >= size)
		return fail(error, ERROR_UNSUPPORTED, NO_OFFSET, "the server sent another range");
	if (transfer->size && transfer->size != size)
		return fail(error, ERROR_UNSUPPORTED, NO_OFFSET, "it changed while it was read");
	transfer->has_ranges = true;
	transfer->size = size;
	transfer->end = last + 1;
	return true;
}

static bool request(struct transfer *transfer, uint64_t limit, struct error *error)
{
	AUTO(reply_release) struct http_reply reply = {0};
	uint64_t length = MAX(transfer->length, FIRST_REQUEST);
	AUTO_FREE char *range = string_printf("Range: bytes=%" PRIu64 "-%" PRIu64, transfer->offset,
					      MIN(transfer->offset + length, limit) - 1);
	if (!range || !get(transfer, range, &reply, error))
		return range ? false : fail_memory(error);
	transfer->length = MIN(2 * length, LONGEST_REQUEST);
	transfer->skip = reply.status == 200 ? transfer->offset : 0;
	if (reply.status == 206)
		return take_range(transfer, buffer_view(&reply.range), error);
	if (reply.status == 200) {
		transfer->end = UINT64_MAX;
		return true;
	}
	bool may_pass = reply.status >= 500 || reply.status == 408 || reply.status == 429;
	return fail(error, may_pass ? ERROR_IO : ERROR_UNSUPPORTED, NO_OFFSET,
		    "the server answers %u%s", reply.status,
		    reply.status == 401 || reply.status == 403
			    ? "; give a password in the URL, or in ~/.netrc"
		    : reply.status == 404 ? ": there is no such file"
					  : "");
}

static bool receive(struct transfer *transfer, struct buffer *into, struct error *error)
{
	size_t before = into->size;
	do {
		if (!http_receive(transfer->http, into, error))
			return false;
		size_t got = into->size - before;
		if (!got)
			return (transfer->end == UINT64_MAX && !transfer->skip) ||
			       fail(error, ERROR_IO, NO_OFFSET, "the transfer was cut");
		size_t skipped = (size_t)MIN(got, transfer->skip);
		memmove(into->data + before, into->data + before + skipped, got - skipped);
		into->size = before + (size_t)MIN(got - skipped, transfer->end - transfer->offset);
		transfer->skip -= skipped;
	} while (into->size == before);
	transfer->offset += into->size - before;
	return true;
}

void transfer_seek(struct transfer *transfer, uint64_t offset)
{
	transfer->offset = transfer->end = offset;
	transfer->length = 0;
}

bool transfer_next(struct transfer *transfer, uint64_t limit, struct buffer *into,
		   struct error *error)
{
	if (transfer->size && transfer->offset >= transfer->size)
		return true;
	struct error cause;
	for (unsigned try = 1;; try++) {
		if ((transfer->offset < transfer->end || request(transfer, limit, &cause)) &&
		    receive(transfer, into, &cause))
			return true;
		transfer->end = transfer->offset;
		if (cause.kind != ERROR_IO || try == TRIES)
			break;
		sleep_seconds(0.125 * (1U << try));
	}
	return fail(error, ERROR_IO, NO_OFFSET, "cannot fetch it: %.300s", cause.message);
}

void transfer_release(struct transfer *transfer)
{
	http_release(&transfer->http);
}
