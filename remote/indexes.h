// Where packages come from: what the user has named, or has configured for pip or for uv.
#pragma once

#include "remote/http.h"

struct index_options {
	const char *index_url;
	word_list extra_index_urls;
	const char *torch_backend, *python_version, *platform;
	bool no_deps, no_cache;
};

struct indexes {
	struct http_settings http;
	// The options', or else pip's. uv reads its own settings by itself.
	char *main, *certificates;
	string_list extra, find_links;
	bool are_off;
	string_list with_secrets; // every URL that was met, and has a password
};

void indexes_read(const struct index_options *options, struct indexes *indexes);
// Notes the URLs in a text that have passwords, since uv leaves those out of its answers.
void indexes_note_secrets(struct indexes *indexes, struct bytes text);
// The URL with the password that its host was given, as a new string.
char *indexes_add_secret(const struct indexes *indexes, const char *text);
void indexes_release(struct indexes *indexes);
