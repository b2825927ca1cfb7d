// One GET at a time, on a connection that is kept. Each system has its own: libcurl, or WinHTTP.
// Neither is loaded before the first request. Redirects and retries are the caller's.
#pragma once

#include "base/buffer.h"

struct http_settings {
	const char *certificates; // a bundle, in place of the system's; or NULL
	unsigned patience;	  // seconds without a byte
};

struct http_reply {
	unsigned status;
	struct buffer range;	// Content-Range
	struct buffer location; // where it redirects to, in full
};

struct http;

// Fails with ERROR_IO where another try may help, and else with ERROR_UNSUPPORTED. Each of the
// headers is "Name: value". *http starts as NULL.
bool http_get(struct http **http, const struct http_settings *settings, const char *url,
	      const word_list *headers, struct http_reply *reply, struct error *error);
// Appends the next bytes of the body; none at its end.
bool http_receive(struct http *http, struct buffer *into, struct error *error);
void http_release(struct http **own);
