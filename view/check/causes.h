// A cause in words that need no knowledge of CUDA, and the command that mends it.
#pragma once

#include "view/check/check.h"

struct cause_words {
	struct buffer headline;			 // a clause, without its full stop
	struct buffer why, error, cure, command; // any may be empty
};

#define AUTO_CAUSE_WORDS AUTO(cause_words_release) struct cause_words

void cause_describe(const struct check_view *view, const struct cause *cause,
		    struct cause_words *words);
void cause_words_release(struct cause_words *words);
// As JSON has it.
const char *cause_kind_name(const struct cause *cause);

// The file's package, as in "torch 2.7.0 (CUDA 12.8)"; or else its path.
void describe_subject(const struct check_view *view, const struct host_file *file,
		      struct buffer *into);
void describe_gpus_of(const struct check *check, const gpu_refs *gpus, struct buffer *into);

// Quoted for this system's shell. Adds nothing if we know no command.
void describe_command(const struct check_view *view, const struct cause *cause,
		      struct buffer *into);
