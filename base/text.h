// Small questions about text. None depends on the locale.
#pragma once

#include "base/bytes.h"

static inline bool is_digit(int c)
{
	return c >= '0' && c <= '9';
}

static inline bool is_letter(int c)
{
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static inline bool is_space(int c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline char to_lower(int c)
{
	return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static inline bool text_equal(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

static inline bool text_starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

bool text_ends_with(const char *text, const char *suffix);
// Takes `prefix`, which is in lower case, off the front of *rest, if it is there in any case.
bool text_take_any_case(struct bytes *rest, const char *prefix);
struct bytes text_trim(struct bytes text);

// A constant list of words, which ends with NULL.
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define words_each(word, words) for (const char *const *word = (words); word && *word; word++)

// What follows the last slash.
const char *path_base_name(const char *path);
// What comes before it; empty if there is none.
struct bytes path_folder(const char *path);

// Whether its last parts are those of `tail`.
bool path_ends_with(struct bytes path, const char *tail);

// Shell wildcards: *, ? and [a-z]. They also match a slash.
bool text_matches(const char *glob, const char *text);

// The same, for the whole path or its end from any folder on.
bool text_matches_tail(const char *glob, const char *path);

// Insertions, deletions, changes and swaps of neighbours. Looks at the first 64 bytes of each.
size_t edit_distance(const char *a, const char *b);

// The length of the valid UTF-8 character that starts the text, or 0.
size_t utf8_decode(struct bytes text, uint32_t *code_point);
