// uv ignores pip's settings. Someone with a private index must not have the names of their packages
// sent elsewhere, so we read those, in the order that pip's manual gives.
#include "remote/indexes.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/text.h"
#include "remote/url.h"

#define USUAL_PATIENCE 30

enum key { INDEX, EXTRA, LINKS, NO_INDEX, CERTIFICATES, TIMEOUT, KEYS };

static const struct {
	const char *in_file, *variable;
} keys[KEYS] = {{"index-url", "PIP_INDEX_URL"},
		{"extra-index-url", "PIP_EXTRA_INDEX_URL"},
		{"find-links", "PIP_FIND_LINKS"},
		{"no-index", "PIP_NO_INDEX"},
		{"cert", "PIP_CERT"},
		{"timeout", "PIP_TIMEOUT"}};

struct pip_settings {
	struct buffer values[KEYS];
};

static void pip_settings_release(struct pip_settings *pip)
{
	array_each (value, pip->values)
		buffer_release(value);
}

static struct buffer *value_named(struct pip_settings *pip, struct bytes name)
{
	AUTO_BUFFER plain = {0};
	for (size_t i = 0; i < name.size; i++)
		buffer_add_char(&plain, name.data[i] == '_' ? '-' : to_lower(name.data[i]));
	for (enum key key = 0; key < KEYS; key++)
		if (text_equal(buffer_text(&plain), keys[key].in_file))
			return &pip->values[key];
	return NULL;
}

// An indented line goes on with the value before it.
static void read_section(struct bytes text, const char *wanted, struct pip_settings *pip)
{
	struct buffer *value = NULL;
	bool is_in_section = false;
	bytes_take(&text, "\xef\xbb\xbf");
	while (text.size) {
		struct bytes raw = bytes_split(&text, '\n');
		struct bytes line = text_trim(raw);
		size_t sign = bytes_find_any(line, "=:=:");
		if (!line.size || strchr("#;", line.data[0]))
			continue;
		if (value && is_space(raw.data[0]) &&
		    (sign == NOT_FOUND || bytes_u8(line, sign + 1) == '/')) {
			buffer_join(value, " ", "%.*s", (int)line.size, line.data);
		} else if (line.data[0] == '[') {
			is_in_section = bytes_equal(line, bytes_of(wanted));
			value = NULL;
		} else if ((value = is_in_section ? value_named(pip, text_trim(bytes_slice(line, 0,
											   sign)))
						  : NULL)) {
			value->size = 0;
			buffer_append(value, text_trim(bytes_from(line, saturating_add(sign, 1))));
		}
	}
}

static void add_file(string_list *files, const char *variable, const char *inside)
{
	AUTO_FREE char *folder = environment_path(variable);
	if (folder)
		string_list_take(files, string_printf("%s%s", folder, inside));
}

static void list_pip_files(string_list *files)
{
	AUTO_FREE char *chosen = environment_path("PIP_CONFIG_FILE");
	AUTO_FREE char *home = environment_path("XDG_CONFIG_HOME");
	if (chosen && text_equal(chosen, SYSTEM_IS_WINDOWS ? "nul" : "/dev/null"))
		return;
	add_file(files, "PROGRAMDATA", "/pip/pip.ini");
	string_list_take(files, string_printf("/etc/xdg/pip/pip.conf"));
	add_file(files, "XDG_CONFIG_DIRS", "/pip/pip.conf");
	string_list_take(files, string_printf("/etc/pip.conf"));
	if (!chosen || !file_exists(chosen)) {
		add_file(files, "USERPROFILE", "/pip/pip.ini");
		add_file(files, "APPDATA", "/pip/pip.ini");
		add_file(files, "HOME", "/.pip/pip.conf");
		add_file(files, home ? "XDG_CONFIG_HOME" : "HOME",
			 home ? "/pip/pip.conf" : "/.config/pip/pip.conf");
	}
	words_each (prefix, WORDS("CONDA_PREFIX", "VIRTUAL_ENV", "FATSCOPE_PREFIX"))
		add_file(files, *prefix, SYSTEM_IS_WINDOWS ? "/pip.ini" : "/pip.conf");
	add_file(files, "PIP_CONFIG_FILE", "");
}

static void read_pip_settings(struct pip_settings *pip)
{
	AUTO(string_list_release) string_list files = {0};
	list_pip_files(&files);
	words_each (section, WORDS("[global]", "[install]"))
		vector_each (path, &files) {
			AUTO_BUFFER text = {0};
			struct error ignored;
			if (file_read_whole(*path, &text, &ignored))
				read_section(buffer_view(&text), *section, pip);
		}
	for (enum key key = 0; key < KEYS; key++) {
		AUTO_FREE char *value = environment_path(keys[key].variable);
		if (value) {
			pip->values[key].size = 0;
			buffer_add(&pip->values[key], value);
		}
	}
}

// A new string, or NULL.
static char *first_variable(const char *const *names)
{
	char *value = NULL;
	words_each (name, names)
		value = value ?: environment_path(*name);
	return value;
}

// pip passes over a folder that is not there, and uv would stop.
static void add_places(struct bytes list, string_list *places)
{
	while ((list = text_trim(list)).size) {
		size_t length = MIN(bytes_find_any(list, " \t\r\n"), list.size);
		char *place = string_from(bytes_slice(list, 0, length));
		list = bytes_from(list, length);
		if (place && (strstr(place, "://") || file_exists(place)))
			string_list_take(places, place);
		else
			free(place);
	}
}

static void take_transport(struct pip_settings *pip, struct indexes *indexes)
{
	AUTO_FREE char *timeout = first_variable(WORDS("UV_HTTP_TIMEOUT", "PIP_DEFAULT_TIMEOUT"));
	long seconds = strtol(timeout ?: buffer_text(&pip->values[TIMEOUT]), NULL, 10);
	indexes->certificates =
		pip->values[CERTIFICATES].size
			? string_from(buffer_view(&pip->values[CERTIFICATES]))
			: first_variable(
				  WORDS("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"));
	indexes->http = (struct http_settings){indexes->certificates,
					       seconds > 0 && seconds < 100000 ? (unsigned)seconds
									       : USUAL_PATIENCE};
}

void indexes_read(const struct index_options *options, struct indexes *indexes)
{
	AUTO(pip_settings_release) struct pip_settings pip = {0};
	AUTO_FREE char *uvs = first_variable(WORDS("UV_DEFAULT_INDEX", "UV_INDEX_URL"));
	read_pip_settings(&pip);
	take_transport(&pip, indexes);
	if (options->index_url)
		indexes->main = string_from(bytes_of(options->index_url));
	else if (!uvs && pip.values[INDEX].size)
		indexes->main = string_from(buffer_view(&pip.values[INDEX]));
	vector_each (url, &options->extra_index_urls)
		string_list_take(&indexes->extra, string_from(bytes_of(*url)));
	add_places(buffer_view(&pip.values[EXTRA]), &indexes->extra);
	add_places(buffer_view(&pip.values[LINKS]), &indexes->find_links);
	struct bytes off = buffer_view(&pip.values[NO_INDEX]);
	indexes->are_off = !options->index_url && off.size &&
			   (strchr("1tTyY", off.data[0]) || text_take_any_case(&off, "on"));

	indexes_note_secrets(indexes, bytes_of(indexes->main ?: ""));
	array_each (value, pip.values)
		indexes_note_secrets(indexes, buffer_view(value));
	vector_each (url, &options->extra_index_urls)
		indexes_note_secrets(indexes, bytes_of(*url));
	words_each (name,
		    WORDS("UV_DEFAULT_INDEX", "UV_INDEX_URL", "UV_INDEX", "UV_EXTRA_INDEX_URL")) {
		AUTO_FREE char *value = environment_path(*name);
		indexes_note_secrets(indexes, bytes_of(value ?: ""));
	}
}

void indexes_note_secrets(struct indexes *indexes, struct bytes text)
{
	for (size_t at; (at = bytes_find(text, LITERAL("http"))) != NOT_FOUND;) {
		text = bytes_from(text, at);
		size_t length = MIN(bytes_find_any(text, " \n\r\""), text.size);
		char *url = string_from(bytes_slice(text, 0, length));
		text = bytes_from(text, length);
		if (url && is_url(url) && url_parse(url).secret.size)
			string_list_take(&indexes->with_secrets, url);
		else
			free(url);
	}
}

char *indexes_add_secret(const struct indexes *indexes, const char *text)
{
	struct url url = url_parse(text);
	vector_each (known, &indexes->with_secrets) {
		struct url index = url_parse(*known);
		if (urls_have_one_origin(&url, &index))
			return string_printf("%.*s%.*s@%s", (int)url.scheme.size, url.scheme.data,
					     (int)index.secret.size, index.secret.data,
					     url.host.data);
	}
	return string_from(bytes_of(text));
}

void indexes_release(struct indexes *indexes)
{
	free(indexes->main);
	free(indexes->certificates);
	string_list_release(&indexes->extra);
	string_list_release(&indexes->find_links);
	string_list_release(&indexes->with_secrets);
}
