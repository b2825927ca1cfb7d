#include "remote/http.h"

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>

#include "base/environment.h"
#include "base/parallel.h"
#include "base/text.h"

// clang-format off
#define CURL_FUNCTIONS(X) \
	X(global_init) X(easy_init) X(easy_setopt) X(easy_getinfo) X(easy_cleanup) \
	X(easy_strerror) X(slist_append) X(slist_free_all) X(multi_init) X(multi_add_handle) \
	X(multi_remove_handle) X(multi_perform) X(multi_wait) X(multi_info_read) X(multi_cleanup)
// clang-format on

static struct {
#define DECLARE(name) __typeof__(curl_##name) *(name);
	CURL_FUNCTIONS(DECLARE)
	bool is_loaded;
} curl;

struct http {
	CURLM *multi;
	CURL *easy;
	struct curl_slist *headers;
	unsigned patience;
	struct buffer early; // of the body, that came with the headers
	struct buffer *body, *range;
	bool has_ended;
	CURLcode result;
	char message[CURL_ERROR_SIZE];
};

// Linking it would add 7 ms to every start.
static void load_curl(void)
{
	struct error ignored;
	void *library = library_load("libcurl.so.4", &ignored)
				?: library_load("libcurl-gnutls.so.4", &ignored);
	bool has_all = library;
#define FIND(name)                                                                                 \
	has_all = has_all && (*(void **)&curl.name = library_symbol(library, "curl_" #name));
	CURL_FUNCTIONS(FIND)
	curl.is_loaded = has_all && curl.global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK;
}

// NOLINTNEXTLINE(readability-non-const-parameter): libcurl's type
static size_t take_body(char *data, size_t one UNUSED, size_t size, void *context)
{
	struct http *http = context;
	return buffer_append(http->body, (struct bytes){(uint8_t *)data, size}) ? size : 0;
}

// NOLINTNEXTLINE(readability-non-const-parameter)
static size_t take_header(char *data, size_t one UNUSED, size_t size, void *context)
{
	struct http *http = context;
	struct bytes line = {(uint8_t *)data, size};
	if (http->range && text_take_any_case(&line, "content-range:"))
		buffer_append(http->range, text_trim(line));
	return size;
}

static bool fail_transfer(const struct http *http, struct error *error)
{
	bool is_lasting = http->result == CURLE_PEER_FAILED_VERIFICATION ||
			  http->result == CURLE_SSL_CACERT_BADFILE ||
			  http->result == CURLE_URL_MALFORMAT ||
			  http->result == CURLE_UNSUPPORTED_PROTOCOL;
	return fail(error, is_lasting ? ERROR_UNSUPPORTED : ERROR_IO, NO_OFFSET, "%s",
		    *http->message ? http->message : curl.easy_strerror(http->result));
}

// Until the body has grown or has ended. Bytes that came before a failure are given first.
static bool run(struct http *http, struct buffer *body, struct error *error)
{
	size_t before = body->size;
	double due = clock_seconds() + http->patience;
	http->body = body;
	while (!http->has_ended) {
		int count;
		if (curl.multi_perform(http->multi, &count) != CURLM_OK)
			return fail_memory(error);
		const CURLMsg *message = curl.multi_info_read(http->multi, &count);
		http->has_ended = message;
		http->result = message ? message->data.result : CURLE_OK;
		if (body->size > before)
			return true;
		if (clock_seconds() > due)
			return fail(error, ERROR_IO, NO_OFFSET, "nothing came for %u s",
				    http->patience);
		if (!message)
			curl.multi_wait(http->multi, NULL, 0, 100, &count);
	}
	return http->result == CURLE_OK || fail_transfer(http, error);
}

static struct http *create(const struct http_settings *settings)
{
	struct http *http = memory_array(1, sizeof(*http));
	if (!http || !(http->multi = curl.multi_init()) || !(http->easy = curl.easy_init())) {
		http_release(&http);
		return NULL;
	}
	CURL *easy = http->easy;
	http->patience = settings->patience;
	curl.easy_setopt(easy, CURLOPT_USERAGENT, "fatscope/" FATSCOPE_VERSION);
	curl.easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
	// HTTP/2 would fetch far ahead of a reader that may stop.
	curl.easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
	curl.easy_setopt(easy, CURLOPT_NETRC, (long)CURL_NETRC_OPTIONAL);
	curl.easy_setopt(easy, CURLOPT_BUFFERSIZE, (long)(128 * KIB));
	curl.easy_setopt(easy, CURLOPT_ERRORBUFFER, http->message);
	curl.easy_setopt(easy, CURLOPT_WRITEFUNCTION, take_body);
	curl.easy_setopt(easy, CURLOPT_WRITEDATA, http);
	curl.easy_setopt(easy, CURLOPT_HEADERFUNCTION, take_header);
	curl.easy_setopt(easy, CURLOPT_HEADERDATA, http);
	if (settings->certificates)
		curl.easy_setopt(easy, CURLOPT_CAINFO, settings->certificates);
	return http;
}

bool http_get(struct http **own, const struct http_settings *settings, const char *url,
	      const word_list *headers, struct http_reply *reply, struct error *error)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, load_curl);
	if (!curl.is_loaded)
		return fail(error, ERROR_UNSUPPORTED, NO_OFFSET,
			    "fetching needs libcurl.so.4, which comes with your system's curl");
	struct http *http = *own = *own ?: create(settings);
	if (!http)
		return fail_memory(error);
	curl.multi_remove_handle(http->multi, http->easy);
	curl.slist_free_all(http->headers);
	http->headers = NULL;
	vector_each (header, headers)
		if (!(http->headers = curl.slist_append(http->headers, *header)))
			return fail_memory(error);
	http->early.size = 0;
	http->has_ended = false;
	http->message[0] = '\0';
	curl.easy_setopt(http->easy, CURLOPT_URL, url);
	curl.easy_setopt(http->easy, CURLOPT_HTTPHEADER, http->headers);
	curl.multi_add_handle(http->multi, http->easy);
	http->range = &reply->range;
	bool has_reply = run(http, &http->early, error);
	http->range = NULL;

	long status = 0;
	const char *location = NULL;
	curl.easy_getinfo(http->easy, CURLINFO_RESPONSE_CODE, &status);
	// libcurl works out where a redirect leads only once its body has passed.
	while (has_reply && status / 100 == 3 && !http->has_ended && http->early.size < MIB)
		has_reply = run(http, &http->early, error);
	curl.easy_getinfo(http->easy, CURLINFO_REDIRECT_URL, &location);
	reply->status = (unsigned)status;
	buffer_add(&reply->location, location ?: "");
	return has_reply;
}

bool http_receive(struct http *http, struct buffer *into, struct error *error)
{
	if (!http->early.size)
		return run(http, into, error);
	bool is_stored = buffer_append(into, buffer_view(&http->early));
	http->early.size = 0;
	return is_stored || fail_memory(error);
}

void http_release(struct http **own)
{
	struct http *http = *own;
	if (!http)
		return;
	if (http->easy)
		curl.multi_remove_handle(http->multi, http->easy);
	curl.easy_cleanup(http->easy);
	curl.multi_cleanup(http->multi);
	curl.slist_free_all(http->headers);
	buffer_release(&http->early);
	free(http);
	*own = NULL;
}
