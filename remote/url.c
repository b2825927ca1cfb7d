#include "remote/url.h"

#include <strings.h>

#include "base/text.h"

static size_t scheme_length(struct bytes text)
{
	return text_take_any_case(&text, "https://")  ? strlen("https://")
	       : text_take_any_case(&text, "http://") ? strlen("http://")
						      : 0;
}

bool is_url(const char *text)
{
	return scheme_length(bytes_of(text));
}

static struct url parse(struct bytes rest)
{
	struct url url = {.scheme = bytes_slice(rest, 0, scheme_length(rest))};
	rest = bytes_from(rest, url.scheme.size);
	struct bytes place = bytes_split(&rest, '#');
	url.fragment = rest;
	url.query = bytes_from(place, bytes_until(place, '?').size);
	place.size -= url.query.size;
	url.host = bytes_until(place, '/');
	url.path = bytes_from(place, url.host.size);
	size_t at = url.host.size;
	while (at && url.host.data[at - 1] != '@')
		at--;
	url.secret = bytes_slice(url.host, 0, at - (at > 0));
	url.host = bytes_from(url.host, at);
	return url;
}

struct url url_parse(const char *text)
{
	return parse(bytes_of(text));
}

bool urls_have_one_origin(const struct url *a, const struct url *b)
{
	return a->scheme.size == b->scheme.size && a->host.size == b->host.size &&
	       !strncasecmp((const char *)a->host.data, (const char *)b->host.data, a->host.size);
}

static void append_shown(const struct url *url, struct buffer *into)
{
	buffer_append(into, url->scheme);
	buffer_append(into, url->host);
	buffer_append(into, url->path);
}

char *url_to_show(const struct url *url)
{
	AUTO_BUFFER text = {0};
	append_shown(url, &text);
	return string_from(buffer_view(&text));
}

char *url_to_request(const struct url *url)
{
	AUTO_BUFFER text = {0};
	append_shown(url, &text);
	buffer_append(&text, url->query);
	return string_from(buffer_view(&text));
}

void url_decode(struct bytes text, struct buffer *into)
{
	for (size_t at = 0; at < text.size; at++) {
		char digits[] = {(char)bytes_u8(text, at + 1), (char)bytes_u8(text, at + 2), '\0'};
		bool is_code =
			text.data[at] == '%' && strspn(digits, "0123456789abcdefABCDEF") == 2;
		buffer_add_char(into, (char)(is_code ? strtol(digits, NULL, 16) : text.data[at]));
		at += is_code ? 2 : 0;
	}
}

void append_without_secrets(struct bytes text, struct buffer *into)
{
	while (text.size) {
		size_t length = 1;
		if (scheme_length(text)) {
			length = MIN(bytes_find_any(text, " \n`\""), text.size);
			struct url url = parse(bytes_slice(text, 0, length));
			append_shown(&url, into);
		} else {
			buffer_add_char(into, (char)text.data[0]);
		}
		text = bytes_from(text, length);
	}
}
