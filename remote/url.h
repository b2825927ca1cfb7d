// The parts of an http or https URL. Only `secret` may hold a password, and it is never shown.
#pragma once

#include "base/buffer.h"

struct url {
	struct bytes scheme;   // with its "://"
	struct bytes secret;   // "user:password"; may be empty
	struct bytes host;     // with its port
	struct bytes path;     // from its slash on
	struct bytes query;    // with its "?"; a signed link has a token in there
	struct bytes fragment; // without its "#"
};

bool is_url(const char *text);
// The result borrows from the text.
struct url url_parse(const char *text);
bool urls_have_one_origin(const struct url *a, const struct url *b);
// As new strings: what a request asks for, and what may be printed.
char *url_to_request(const struct url *url);
char *url_to_show(const struct url *url);
// Appends the text with its %XX replaced.
void url_decode(struct bytes text, struct buffer *into);
// Appends any text, with each URL in it as it may be printed.
void append_without_secrets(struct bytes text, struct buffer *into);
