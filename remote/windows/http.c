// Certificates and proxies are the system's.
#include "remote/http.h"

#include "base/environment.h"
#include "base/parallel.h"
#include "base/windows/win32.h"

#include <shlwapi.h>
#include <wchar.h>
#include <winhttp.h>

// clang-format off
#define WINHTTP_FUNCTIONS(X) \
	X(Open) X(SetTimeouts) X(CrackUrl) X(Connect) X(OpenRequest) X(SetOption) \
	X(SendRequest) X(ReceiveResponse) X(QueryHeaders) X(ReadData) X(CloseHandle)
// clang-format on
#define LONGEST_URL 8192
#define CHUNK (128 * KIB)

static struct {
#define DECLARE(name) __typeof__(WinHttp##name) *(name);
	WINHTTP_FUNCTIONS(DECLARE)
	__typeof__(UrlCombineW) *combine;
	bool is_loaded;
} winhttp;

struct http {
	HINTERNET session, connection, request;
	uint64_t left; // by Content-Length; WinHTTP takes a cut for the end
};

static void load_winhttp(void)
{
	struct error ignored;
	void *library = library_load("winhttp.dll", &ignored);
	void *shell = library_load("shlwapi.dll", &ignored);
	bool has_all = library && shell &&
		       (*(void **)&winhttp.combine = library_symbol(shell, "UrlCombineW"));
#define FIND(name)                                                                                 \
	has_all = has_all && (*(void **)&winhttp.name = library_symbol(library, "WinHttp" #name));
	WINHTTP_FUNCTIONS(FIND)
	winhttp.is_loaded = has_all;
}

static bool fail_transfer(struct error *error)
{
	DWORD code = GetLastError();
	if (code == ERROR_WINHTTP_SECURE_FAILURE)
		return fail(error, ERROR_UNSUPPORTED, NO_OFFSET, "its certificate is not trusted");
	return fail(error, ERROR_IO, NO_OFFSET, "%s (WinHTTP's error %lu)",
		    code == ERROR_WINHTTP_TIMEOUT ? "nothing came in time"
						  : "the connection failed",
		    code);
}

static void close_handle(HINTERNET *handle)
{
	if (*handle)
		winhttp.CloseHandle(*handle);
	*handle = NULL;
}

static bool open_request(struct http *http, wchar_t *url)
{
	wchar_t host[512];
	URL_COMPONENTS parts = {.dwStructSize = sizeof(parts),
				.lpszHostName = host,
				.dwHostNameLength = COUNT_OF(host),
				.dwUrlPathLength = 1};
	DWORD off = WINHTTP_DISABLE_REDIRECTS | WINHTTP_DISABLE_AUTHENTICATION;
	close_handle(&http->request);
	close_handle(&http->connection);
	return winhttp.CrackUrl(url, 0, 0, &parts) &&
	       (http->connection = winhttp.Connect(http->session, host, parts.nPort, 0)) &&
	       (http->request = winhttp.OpenRequest(
			http->connection, L"GET", parts.lpszUrlPath, NULL, NULL, NULL,
			WINHTTP_FLAG_ESCAPE_DISABLE | WINHTTP_FLAG_ESCAPE_DISABLE_QUERY |
				(parts.nScheme == INTERNET_SCHEME_HTTPS ? WINHTTP_FLAG_SECURE
									: 0))) &&
	       winhttp.SetOption(http->request, WINHTTP_OPTION_DISABLE_FEATURE, &off, sizeof(off));
}

// Empty if there is none.
static wchar_t *header(const struct http *http, DWORD which, wchar_t into[static LONGEST_URL])
{
	DWORD size = LONGEST_URL * sizeof(*into);
	if (!winhttp.QueryHeaders(http->request, which, NULL, into, &size, NULL))
		*into = L'\0';
	return into;
}

static void add_wide(struct buffer *into, const wchar_t *text)
{
	AUTO_FREE char *narrow = narrow_from(text);
	buffer_add(into, narrow ?: "");
}

static void read_reply(struct http *http, const wchar_t *url, struct http_reply *reply)
{
	wchar_t value[LONGEST_URL];
	wchar_t whole[LONGEST_URL];
	DWORD size = COUNT_OF(whole);
	reply->status = wcstoul(header(http, WINHTTP_QUERY_STATUS_CODE, value), NULL, 10);
	http->left = wcstoull(header(http, WINHTTP_QUERY_CONTENT_LENGTH, value), NULL, 10);
	add_wide(&reply->range, header(http, WINHTTP_QUERY_CONTENT_RANGE, value));
	if (*header(http, WINHTTP_QUERY_LOCATION, value) &&
	    winhttp.combine(url, value, whole, &size, 0) == S_OK)
		add_wide(&reply->location, whole);
}

bool http_get(struct http **own, const struct http_settings *settings, const char *url,
	      const word_list *headers, struct http_reply *reply, struct error *error)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	AUTO_BUFFER lines = {0};
	pthread_once(&once, load_winhttp);
	if (!winhttp.is_loaded)
		return fail(error, ERROR_UNSUPPORTED, NO_OFFSET, "fetching needs winhttp.dll");
	vector_each (line, headers)
		buffer_printf(&lines, "%s\r\n", *line);
	struct http *http = *own = *own ?: memory_array(1, sizeof(**own));
	AUTO_FREE wchar_t *wide_url = wide_from(bytes_of(url));
	AUTO_FREE wchar_t *wide_lines = wide_from(buffer_view(&lines));
	if (!http || !wide_url || !wide_lines)
		return fail_memory(error);
	int patience = (int)settings->patience * 1000;
	if (!http->session)
		http->session = winhttp.Open(L"fatscope", WINHTTP_ACCESS_TYPE_AUTOMATIC_PROXY, NULL,
					     NULL, 0);
	if (!http->session ||
	    !winhttp.SetTimeouts(http->session, patience, patience, patience, patience) ||
	    !open_request(http, wide_url) ||
	    !winhttp.SendRequest(http->request, wide_lines, (DWORD)-1, NULL, 0, 0, 0) ||
	    !winhttp.ReceiveResponse(http->request, NULL))
		return fail_transfer(error);
	read_reply(http, wide_url, reply);
	return true;
}

bool http_receive(struct http *http, struct buffer *into, struct error *error)
{
	size_t before = into->size;
	DWORD got = 0;
	if (!buffer_resize(into, before + CHUNK))
		return fail_memory(error);
	bool is_read = winhttp.ReadData(http->request, into->data + before, CHUNK, &got);
	into->size = before + (is_read ? got : 0);
	if (!is_read)
		return fail_transfer(error);
	http->left -= MIN(http->left, got);
	return got || !http->left || fail(error, ERROR_IO, NO_OFFSET, "the transfer was cut");
}

void http_release(struct http **own)
{
	if (!*own)
		return;
	close_handle(&(*own)->request);
	close_handle(&(*own)->connection);
	close_handle(&(*own)->session);
	free(*own);
	*own = NULL;
}
