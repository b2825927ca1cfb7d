// "The first few, and N more": in a sentence, or as lines.
#pragma once

#include "view/out/output.h"

#define FEW_NAMES 3
#define FEW_LINES 5
#define FEW_ROWS 14 // of a table that is the answer itself

struct few {
	struct buffer text;
	size_t count;
	bool names_all;
};

#define AUTO_FEW AUTO(few_release) struct few

void few_add(struct few *few, const char *name);
// "a, b, c and 2 more". Call it once, after the last name.
const char *few_finish(struct few *few);
void few_release(struct few *few);

// How many of `count` lines to print. A last one takes no more room than the note that hides it.
static inline size_t few_shown(size_t count, size_t most, bool shows_all)
{
	return shows_all || count <= most + 1 ? count : most;
}

// "  -v shows 2 more causes."; nothing if all were shown.
void print_rest(struct output *out, size_t count, size_t shown, const char *noun, const char *flag);
