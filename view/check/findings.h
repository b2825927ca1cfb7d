// A finding about the environment in words: why, what a program would be told, and what to do.
#pragma once

#include "analysis/verdict/findings.h"

struct finding_words {
	const char *path;		// of what is at fault, or NULL
	struct buffer brief;		// for a cell of a table
	struct buffer claim;		// for a headline, where `brief` will not do
	bool has_own_subject;		// or else those follow the name of the file's package
	struct buffer why, error, cure; // the last two may be empty
};

#define AUTO_FINDING_WORDS AUTO(finding_words_release) struct finding_words

// `sm` counts only for a finding that is about one GPU.
void finding_describe(const struct finding *finding, uint32_t sm, struct finding_words *words);
void finding_words_release(struct finding_words *words);

// Parts of that. The first says whether the finding is one of its own.
bool describe_driver_finding(const struct finding *finding, struct finding_words *words);
void describe_stack_finding(const struct finding *finding, struct finding_words *words);
// "torch 2.7.0 (CUDA 12.8)", or without the brackets for what is no framework.
void describe_package(const struct package *package, struct buffer *into);

// As JSON has them.
const char *finding_kind_name(const struct finding *finding);
const char *search_step_name(const struct link *link);
