// Options as tables. The parser, --help, the man pages and the completions all read the same rows.
#pragma once

#include "base/buffer.h"

enum option_type {
	OPTION_FLAG,	 // bool
	OPTION_TEXT,	 // const char *
	OPTION_LIST,	 // word_list; may be repeated
	OPTION_OPERANDS, // the same, and each value is an operand too
	OPTION_NUMBER,	 // uint64_t, at least 1
	OPTION_SIZE,	 // uint64_t, with an optional K, M or G
	OPTION_CHOICE,	 // unsigned: the index among the words of `argument`, which are split by |
};

struct option {
	const char *name; // without the dashes; NULL ends a table
	char letter;	  // or 0
	enum option_type type;
	size_t offset;	      // of its field in the settings
	const char *argument; // its name in the help: FILE and DIR complete as paths
	const char *help;
	const char *implied; // the value when none is given, or NULL if one is required
};

#define FLAG(name, letter, offset, help)                                                           \
	{                                                                                          \
		name, letter, OPTION_FLAG, offset, NULL, help, NULL                                \
	}
#define VALUE(name, letter, type, offset, argument, help)                                          \
	{                                                                                          \
		name, letter, OPTION_##type, offset, argument, help, NULL                          \
	}

// A table, bound to the struct that its offsets are in.
struct bound_option {
	const struct option *option;
	void *settings;
	bool is_shared;
};

typedef VECTOR(struct bound_option) option_list;

// Options and operands may be mixed; "--" ends the options. If it fails for an option that
// is in no table, *unknown is that argument.
bool options_parse(const option_list *options, const char *const arguments[], size_t count,
		   word_list *operands, const char **unknown, struct error *error);
// The value of an OPTION_NUMBER or OPTION_SIZE.
bool option_parse_amount(const struct option *option, const char *text, uint64_t *amount,
			 struct error *error);
// Frees the lists.
void options_release(option_list *options);

// Of `words`, the one that is so near to `typed` that it was probably meant; or NULL.
const char *nearest_word(const char *typed, const word_list *words);
