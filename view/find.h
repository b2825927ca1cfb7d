// find's result as text and as JSON.
#pragma once

#include "view/check/check.h"

struct attempt {
	char *version;
	enum verdict verdict;
	char *reason;	// why it was rejected, or NULL
	bool has_front; // the start of its main library was judged
};

struct search_result {
	struct project_name project;
	char python[16];
	VECTOR(struct attempt) tried; // a winner is the last
	bool has_winner, has_no_code, gave_up;
	char *absence;		       // why no release could be tried, or NULL
	const struct check_view *view; // of the winner; NULL if it was not read whole
	string_list pins;
	struct names named, held_back; // projects
	char *native;		       // a further release that needs no JIT, or NULL
};

// What the command must repeat. The URLs have no passwords.
struct install_choices {
	bool is_oldest_first, without_dependencies;
	const char *folder, *torch_backend, *index;
	word_list extra_indexes;
};

// As progress, on standard error.
void find_note_attempt(struct screen *screen, const struct search_result *result,
		       const struct attempt *attempt);
void find_show(struct screen *screen, const struct search_result *result,
	       const struct install_choices *choices);
