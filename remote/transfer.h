// The bytes of a remote file from some offset on, through redirects, cuts and stalls.
#pragma once

#include "base/digest.h"
#include "remote/http.h"

struct remote_file {
	const struct http_settings *settings;
	char *url;    // without its password
	char *secret; // "user:password", for that URL's own host alone; or NULL
	char *name;   // as it is shown
	struct digest digest;
	bool has_digest;
	uint64_t size; // as the index states it, or 0
};

struct transfer {
	const struct remote_file *file; // given
	uint64_t offset;		// of the next byte
	uint64_t size;			// of the file, once a range has told; else 0
	bool has_ranges;

	struct http *http;
	uint64_t end;	 // of the current request; `offset` if there is none
	uint64_t skip;	 // what a server without ranges sends before `offset`
	uint64_t length; // of the next request
};

void transfer_seek(struct transfer *transfer, uint64_t offset);
// Appends the next bytes; none at the end of the file. No request reaches past `limit`.
bool transfer_next(struct transfer *transfer, uint64_t limit, struct buffer *into,
		   struct error *error);
void transfer_release(struct transfer *transfer);
